//! Works out what a run has tainted and what it has cured, by going through its nodes on the host.
//!
//! The run's log tells which gates were open, how far each loop went and which checks failed. A run
//! that had no fault and found no taint is not replayed.
//!
//! This module follows the control flow, and `mark_table` applies each node's reads and writes.

mod mark_table;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

pub(super) use mark_table::Lasting;
use mark_table::{Inputs, MarkTable};

use super::report::StatusWords;
use crate::codegen::{Lowered, Node};
use crate::device::taint::{Author, Cause, MarkKind};
use crate::ir::{
    Effect, FaultId, Ir, Label, Numbers, OpId, OpKind, Part, STATUS, ScalarOp, StoreId, TaintedAs,
    TaintedPart,
};
use crate::schedule::Role;

/// What tells one run from others.
pub(super) struct RunInfo {
    pub(super) plan: u64,
    pub(super) serial: u64,
    pub(super) grown_at: Arc<OnceLock<u64>>,
}

/// Updates the taint of `lasting` for a run of `lowered` that had these `numbers` and `status`.
pub(super) fn replay(
    lowered: &Lowered,
    numbers: &Numbers,
    status: &[u32],
    lasting: &[Lasting],
    run: &RunInfo,
) {
    let (ir, status) = (&lowered.ir, StatusWords::new(&lowered.ir, status));
    if !status.has_faults() && lasting.iter().all(|lasting| lasting.taint.marks().is_empty()) {
        return;
    }
    let mut replay = Replay {
        ir,
        status,
        run,
        marks: MarkTable::load(lowered, numbers, lasting, run.serial),
        log_position: 0,
        is_open: HashMap::new(),
        failed_checks: HashMap::new(),
        causes: HashMap::new(),
        occurrences: HashMap::new(),
    };
    for entry in status.overflowed_on_entry() {
        let tainted = TaintedPart {
            store: entry.counter.store,
            part: Part::Word(entry.counter.word),
            kind: TaintedAs::Input,
        };
        replay.taint(&[tainted], entry.fault, Author { plan: run.plan, node: 0 });
    }
    for node in lowered.nodes.values() {
        let author = replay.author(node);
        if numbers[node.enabled] != 0 {
            replay.node(node.op, author);
        }
    }
    replay.marks.store(lasting);
}

struct Replay<'a> {
    ir: &'a Ir,
    status: StatusWords<'a>,
    run: &'a RunInfo,
    marks: MarkTable<'a>,
    /// The bits of the log that have been read.
    log_position: usize,
    /// Whether each flag is set now.
    is_open: HashMap<StoreId, bool>,
    /// The ops whose checks, which come before them, have failed.
    failed_checks: HashMap<OpId, FaultId>,
    causes: HashMap<FaultId, Arc<Cause>>,
    /// The hash of each label's path, and how many nodes have had that label so far.
    occurrences: HashMap<Label, (u64, u32)>,
}

impl Replay<'_> {
    /// What identifies `node` in every run, also after the plan has been compiled again.
    fn author(&mut self, node: &Node) -> Author {
        let label = self.ir.ops[node.op].label;
        let (name, count) = self.occurrences.entry(label).or_insert_with(|| {
            // A stock program may choose other code for a larger capacity, so only its name counts.
            (hash_of(self.ir.labels.path(label)), 0)
        });
        *count += 1;
        Author { plan: self.run.plan, node: hash_of((name, count)) }
    }

    fn node(&mut self, id: OpId, author: Author) {
        let op = &self.ir.ops[id];
        let mut effects = self.ir.effects(op);
        effects.retain(|effect| effect.store != STATUS);
        let flag = self.ir.blocks[op.block].flag;
        let flag = flag.filter(|_| !matches!(op.kind, OpKind::Scalar(ScalarOp::Snapshot { .. })));
        match (&op.kind, flag.filter(|flag| !self.is_open[flag])) {
            (OpKind::Scalar(ScalarOp::Clamp { .. }), _) => {}
            (OpKind::Scalar(ScalarOp::LoopTest { state, is_first: false, .. }), _)
                if !self.is_open[state] => {}
            (_, Some(closed)) => self.skipped(id, closed, &effects, author),
            (_, None) => self.ran(id, &effects, author),
        }
    }

    /// An op under the `closed` flag. If that flag is tainted, the op should perhaps have run.
    fn skipped(&mut self, id: OpId, closed: StoreId, effects: &[Effect], author: Author) {
        let kind = &self.ir.ops[id].kind;
        if let OpKind::Scalar(
            ScalarOp::OpenGate { flag, .. } | ScalarOp::LoopTest { state: flag, .. },
        ) = *kind
        {
            self.is_open.insert(flag, false);
        }
        let inputs = self.marks.inputs([(closed, Part::All)]);
        match kind.is_ungated() {
            true => self.marks.write(kind, effects, &inputs, author),
            false => self.marks.taint_writes(effects, &inputs, author),
        }
    }

    fn ran(&mut self, id: OpId, effects: &[Effect], author: Author) {
        let op = &self.ir.ops[id];
        let reads = effects.iter().filter(|effect| effect.reads);
        let mut inputs = self.marks.inputs(reads.map(|effect| (effect.store, effect.reach)));
        if let Some(fault) = self.own_fault(id) {
            inputs = Inputs::failed(self.cause(fault));
        }
        match op.kind {
            OpKind::Scalar(
                ScalarOp::OpenGate { flag, .. } | ScalarOp::LoopTest { state: flag, .. },
            ) => {
                let is_open = self.next_bit();
                self.is_open.insert(flag, is_open);
            }
            OpKind::Scalar(ScalarOp::Check { fault, ref taints, .. }) => {
                if self.next_bit() {
                    self.taint(taints, fault, author);
                    if let Role::Accompany(other) = op.role {
                        self.failed_checks.insert(other, fault);
                    }
                } else if inputs.are_clean() {
                    taints
                        .iter()
                        .for_each(|tainted| self.marks.cure(tainted.store, tainted.part, author));
                }
            }
            _ => {}
        }
        self.marks.write(&op.kind, effects, &inputs, author);
    }

    /// A fault that taints what the op `id` writes, whatever it reads.
    fn own_fault(&mut self, id: OpId) -> Option<FaultId> {
        let found = match &self.ir.ops[id].kind {
            &OpKind::Scalar(ScalarOp::GuardDispatch { fault, .. }) => {
                self.next_bit().then_some(fault)
            }
            // The log does not tell in which iteration an index was out of range.
            OpKind::Run(run) => run
                .index_faults
                .iter()
                .map(|&(_, fault)| fault)
                .find(|&fault| self.status.outcome(fault).is_some()),
            _ => None,
        };
        found.or_else(|| self.failed_checks.remove(&id))
    }

    fn taint(&mut self, taints: &[TaintedPart], fault: FaultId, author: Author) {
        let cause = self.cause(fault);
        for &TaintedPart { store, part, kind } in taints {
            let kind = match kind {
                TaintedAs::Truncated => MarkKind::Truncated,
                TaintedAs::Input if !self.marks.is_written(store) => MarkKind::Misused,
                TaintedAs::Counter | TaintedAs::Input => MarkKind::Computed,
            };
            self.marks.mark(store, part, author, kind, &cause);
        }
    }

    fn cause(&mut self, fault: FaultId) -> Arc<Cause> {
        let new = || {
            let outcome = self.status.outcome(fault).expect("a check that fails reports its fault");
            let error = outcome.map_or_else(|error| error, Into::into);
            Arc::new(Cause { error, grown_at: self.run.grown_at.clone() })
        };
        self.causes.entry(fault).or_insert_with(new).clone()
    }

    fn next_bit(&mut self) -> bool {
        self.log_position += 1;
        self.status.log_bit(self.log_position - 1)
    }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
