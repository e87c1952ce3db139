//! Works out what a run has tainted and what it has cured, by going through its nodes on the host.
//!
//! The run's log tells which gates were open, how far each loop went and which checks failed. A run
//! that had no fault and found no taint is not replayed.
//!
//! `course` reads that log, `mark_table` applies each node's reads and writes, and `replaced` and
//! `cure` decide which marks a clean write ends.

mod course;
mod cure;
mod mark_table;
mod replaced;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use course::{Fate, Visit};
use cure::Rerun;
pub(super) use mark_table::Lasting;
use mark_table::{Inputs, MarkTable};

use super::report::StatusWords;
use crate::base::arena::Arena;
use crate::base::error::Error;
use crate::codegen::Lowered;
use crate::device::taint::{Author, Cause, GrowthClock, MarkKind, Watch};
use crate::ir::{
    Fault, FaultId, Ir, Label, Numbers, OpId, OpKind, Part, STATUS, ScalarOp, StoreId, TaintedAs,
    TaintedPart,
};
use crate::schedule::Role;

/// What tells one run from others.
pub(super) struct RunInfo {
    /// The serial numbers of the plan and of the run.
    pub(super) plan: u64,
    pub(super) serial: u64,
    pub(super) plan_growth: GrowthClock,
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
    let (visits, authors) = (course::visits(lowered, numbers, status), authors(lowered, run.plan));
    let has_run = |visit: &&Visit| matches!(visit.fate, Fate::Ran | Fate::Failed);
    let running: HashSet<_> =
        visits.iter().filter(has_run).map(|visit| authors[visit.index]).collect();
    let skipped = authors.iter().copied().filter(|author| !running.contains(author)).collect();
    let mut replay = Replay {
        ir,
        status,
        run,
        growth_clocks: lasting
            .iter()
            .map(|lasting| (lasting.store, lasting.taint.growth()))
            .collect(),
        marks: MarkTable::load(
            lowered,
            numbers,
            lasting,
            Rerun { serial: run.serial, running, skipped },
        ),
        written_indices: lowered.written_indices(),
        failed_checks: HashMap::new(),
        causes: HashMap::new(),
    };
    for entry in status.overflowed_on_entry() {
        let (store, part) = (entry.counter.store, Part::Word(entry.counter.word));
        let author = Author { plan: run.plan, node: 0 };
        replay.taint(&[TaintedPart { store, part, kind: TaintedAs::Input }], entry.fault, author);
    }
    let first_used = lowered.first_uses_in_turns(lowered.written.ops.iter().copied());
    for Visit { index, fate, repeating_depth, .. } in visits {
        // A transient that each turn makes anew has none of the marks of the turn before.
        for &store in &first_used[index] {
            if repeating_depth <= ir.cycle_depth(store) {
                replay.marks.forget(store);
            }
        }
        replay.node(lowered.written.ops[index], fate, authors[index]);
    }
    replay.marks.store(lasting);
}

/// Taints all that a run with these `numbers` may write, with `error` as the cause.
pub(super) fn taint_all_writes(
    lowered: &Lowered,
    numbers: &Numbers,
    lasting: &[Lasting],
    run: &RunInfo,
    error: Error,
) {
    let rerun = Rerun { serial: run.serial, running: HashSet::new(), skipped: HashSet::new() };
    let mut marks = MarkTable::load(lowered, numbers, lasting, rerun);
    let inputs = Inputs::failed(Arc::new(Cause { error, run: run.serial, cures: Vec::new() }));
    for (&op, author) in lowered.written.ops.iter().zip(authors(lowered, run.plan)) {
        let op = &lowered.ir.ops[op];
        if numbers[op.enabled] != 0 {
            let mut effects = lowered.ir.effects(op);
            effects.retain(|effect| lowered.ir.stores[effect.store].outlives_the_run());
            marks.taint_writes(&effects, &inputs, author);
        }
    }
    marks.store(lasting);
}

/// Tells all watches on `lasting`, but the run's `own`, what a run of `lowered` may have written.
pub(super) fn note_writes(lowered: &Lowered, lasting: &[Lasting], own: Option<&Watch>) {
    if !lasting.iter().any(|lasting| lasting.taint.is_watched(own)) {
        return;
    }
    let written = lowered.written_stores();
    for lasting in lasting.iter().filter(|lasting| written.contains(&lasting.store)) {
        lasting.taint.note_write(&lasting.bytes(&lowered.ir), own);
    }
}

/// For each op, and each time that a run came to it, whether that was in an iteration that did not
/// run.
pub(super) fn in_ended_loops(
    lowered: &Lowered,
    numbers: &Numbers,
    status: &[u32],
) -> Arena<OpId, Vec<bool>> {
    let mut has_ended = Arena::filled(lowered.ir.ops.len(), Vec::new());
    for visit in course::visits(lowered, numbers, StatusWords::new(&lowered.ir, status)) {
        has_ended[lowered.written.ops[visit.index]].push(visit.is_in_ended_loop);
    }
    has_ended
}

/// What identifies each node in every run. It goes by the node's path, which stays the same when the
/// plan is compiled again, and which all iterations of a loop share.
fn authors(lowered: &Lowered, plan: u64) -> Vec<Author> {
    let mut hashes: HashMap<Label, u64> = HashMap::new();
    let hash_of = |label: Label| {
        let mut hasher = DefaultHasher::new();
        lowered.ir.labels.path(label).hash(&mut hasher);
        hasher.finish()
    };
    let labels = lowered.written.ops.iter().map(|&op| lowered.ir.ops[op].label);
    labels
        .map(|label| Author { plan, node: *hashes.entry(label).or_insert_with(|| hash_of(label)) })
        .collect()
}

struct Replay<'a> {
    ir: &'a Ir,
    status: StatusWords<'a>,
    run: &'a RunInfo,
    growth_clocks: HashMap<StoreId, &'a GrowthClock>,
    marks: MarkTable<'a>,
    written_indices: Arena<OpId, usize>,
    /// The ops whose checks, which come before them, have failed.
    failed_checks: HashMap<OpId, FaultId>,
    causes: HashMap<FaultId, Arc<Cause>>,
}

impl Replay<'_> {
    fn node(&mut self, id: OpId, fate: Fate, author: Author) {
        let op = &self.ir.ops[id];
        if fate == Fate::Absent || matches!(op.kind, OpKind::Scalar(ScalarOp::Clamp { .. })) {
            return;
        }
        let mut effects = self.ir.effects(op);
        effects.retain(|effect| effect.store != STATUS);
        let inputs = match (fate, self.own_fault(id, fate)) {
            // If the flag is tainted, the op should perhaps have run.
            (Fate::Skipped(flag), _) => self.marks.inputs([(flag, Part::All)]),
            (_, Some(fault)) => Inputs::failed(self.cause(fault, &[])),
            (_, None) => {
                let reads = effects.iter().filter(|effect| effect.reads);
                self.marks.inputs(reads.map(|effect| (effect.store, effect.reach)))
            }
        };
        match (fate, &op.kind) {
            (Fate::Skipped(_), kind) if !kind.is_ungated() => {
                self.marks.skip(&effects, &inputs, author)
            }
            (Fate::Empty, _) => self.marks.skip(&effects, &inputs, author),
            (Fate::Failed, &OpKind::Scalar(ScalarOp::Check { fault, ref taints, .. })) => {
                self.taint(taints, fault, author);
                // A check after its op must not be held against that op in the next turn of a cycle.
                if let Role::Accompany(other) = op.role
                    && self.written_indices[other] > self.written_indices[id]
                {
                    self.failed_checks.insert(other, fault);
                }
            }
            (_, OpKind::Scalar(ScalarOp::Check { taints, .. })) if inputs.are_clean() => {
                taints.iter().for_each(|tainted| {
                    self.marks.end_own_marks(tainted.store, tainted.part, author)
                });
            }
            _ => self.marks.write(op, &effects, &inputs, author),
        }
    }

    /// A fault that taints what the op `id` writes, whatever it reads.
    fn own_fault(&mut self, id: OpId, fate: Fate) -> Option<FaultId> {
        let found = match &self.ir.ops[id].kind {
            &OpKind::Scalar(ScalarOp::GuardDispatch { fault, .. }) => {
                (fate == Fate::Failed).then_some(fault)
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
        let cause = self.cause(fault, taints);
        for &TaintedPart { store, part, kind } in taints {
            let kind = match kind {
                TaintedAs::Truncated => MarkKind::Truncated,
                TaintedAs::Counter => MarkKind::Counter,
                TaintedAs::Input if self.marks.is_written(store) => MarkKind::Computed,
                TaintedAs::Input => MarkKind::Misused,
            };
            self.marks.mark(store, part, author, kind, &cause);
        }
    }

    /// Growing the plan cures `fault`, and so does growing the buffer that was too small. For a
    /// failure, that is the first one that it `taints`.
    fn cause(&mut self, fault: FaultId, taints: &[TaintedPart]) -> Arc<Cause> {
        let new = || {
            let outcome = self.status.outcome(fault).expect("a check that fails reports its fault");
            let too_small = match self.ir.status.faults[fault] {
                Fault::Overflow { store, .. } => Some(store),
                Fault::Failure(_) | Fault::PastCapacity { .. } => {
                    taints.first().map(|tainted| tainted.store)
                }
            };
            let buffer = too_small.and_then(|store| self.growth_clocks.get(&store).copied());
            let cures = buffer.into_iter().chain([&self.run.plan_growth]).cloned().collect();
            let error = outcome.map_or_else(|error| error, Into::into);
            Arc::new(Cause { error, run: self.run.serial, cures })
        };
        self.causes.entry(fault).or_insert_with(new).clone()
    }
}
