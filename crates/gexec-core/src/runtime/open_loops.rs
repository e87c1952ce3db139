//! What the host knows of the loops of a run that it submits in batches.
//!
//! At the end of a batch, the flag of each loop that is under way is read back. That is a *probe*.
//! Once a probe finds a flag unset, the rest of that loop would do nothing, and is not recorded.

use super::Compiled;
use crate::base::FastMap;
use crate::base::arena::Arena;
use crate::ir::{BlockId, Ir, Numbers, Op, OpId, OpKind, ScalarOp, StoreId};
use crate::schedule::CycleId;

/// When an op would run if all ran in the order written. The optimiser and the scheduler move an op
/// only within one turn of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Moment {
    /// How often the run has gone back to the start of a cycle.
    lap: usize,
    /// The op's place among the ops as they were written.
    index: usize,
}

/// A question to the GPU: has this loop ended?
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    /// The first word of this store is the loop's flag.
    pub(super) state: StoreId,
    /// The loop's first test. It tells apart the times that an inner loop runs.
    first_test: Moment,
    /// Its last test that has been recorded.
    last_test: Moment,
}

pub(super) struct OpenLoops {
    /// For the state of each loop, the positions of the order at which a probe is of any use. Its
    /// buffer may hold something else at other positions.
    extents: FastMap<StoreId, std::ops::Range<usize>>,
    /// The block that each cycle lies in.
    cycle_blocks: Arena<CycleId, BlockId>,
    /// The loops that the last recorded node lies in, unless they are known to have ended.
    under_way: Vec<Probe>,
    /// By its state, the first test of each loop, when it last began.
    begun: FastMap<StoreId, Moment>,
    /// By its state, a test after which each loop is known to do nothing.
    ended: FastMap<StoreId, Moment>,
    written_indices: Arena<OpId, usize>,
}

impl OpenLoops {
    pub(super) fn new(compiled: &Compiled) -> Self {
        let (lowered, ir) = (&compiled.lowered, &compiled.lowered.ir);
        let mut extents: FastMap<StoreId, std::ops::Range<usize>> = FastMap::default();
        for (position, node) in compiled.nodes().enumerate() {
            for op in ir.done_by(node.op) {
                if let OpKind::Scalar(ScalarOp::LoopTest { state, .. }) = ir.ops[op].kind {
                    extents.entry(state).or_insert(position..position).end = position;
                }
            }
        }
        for range in lowered.cycles.iter() {
            let state = ir.cycles[range.cycle].state;
            if let Some(extent) = state.and_then(|state| extents.get_mut(&state)) {
                extent.end = extent.end.max(range.positions.end);
            }
        }
        let mut cycle_blocks = Arena::filled(ir.cycles.len(), BlockId::ROOT);
        for op in ir.ops.values() {
            if let OpKind::CycleStart(cycle) = op.kind {
                cycle_blocks[cycle] = op.block;
            }
        }
        let written_indices = lowered.written_indices();
        let (under_way, begun, ended) = Default::default();
        Self { extents, cycle_blocks, under_way, begun, ended, written_indices }
    }

    /// The probes that are worth making after the last recorded node.
    pub(super) fn probes(&self) -> impl Iterator<Item = Probe> {
        self.under_way.iter().copied()
    }

    /// Notes that `probe` found its flag unset.
    pub(super) fn note_end(&mut self, probe: Probe) {
        // The answer is out of date if the loop has begun again since.
        if self.begun.get(&probe.state) == Some(&probe.first_test) {
            self.ended.entry(probe.state).or_insert(probe.last_test);
            self.under_way.retain(|other| other.state != probe.state);
        }
    }

    /// Whether further turns of `cycle` would do nothing.
    pub(super) fn has_ended_cycle(&self, ir: &Ir, cycle: CycleId) -> bool {
        let mut flags = ir.flags_around(self.cycle_blocks[cycle]).chain(ir.cycles[cycle].state);
        flags.any(|flag| self.ended.contains_key(&flag))
    }

    /// Goes past the node at this `position` of the order, which `run` would record in this `lap`,
    /// and tells whether it must be recorded.
    pub(super) fn pass(
        &mut self,
        compiled: &Compiled,
        numbers: &Numbers,
        position: usize,
        lap: usize,
    ) -> bool {
        let (ir, mut is_needed) = (&compiled.lowered.ir, false);
        for id in ir.done_by(compiled.node_at(position).op) {
            let (op, moment) = (&ir.ops[id], Moment { lap, index: self.written_indices[id] });
            if numbers[op.enabled] == 0 {
                continue;
            }
            // An op under this flag may share a dispatch that is needed, and must then find it unset.
            is_needed |= matches!(
                op.kind,
                OpKind::Scalar(
                    ScalarOp::OpenGate { .. } | ScalarOp::LoopTest { is_first: true, .. }
                )
            );
            if self.has_effect(ir, op, moment) {
                is_needed = true;
                if let OpKind::Scalar(ScalarOp::LoopTest { state, is_first, .. }) = op.kind {
                    self.note_test(state, is_first, moment);
                }
            }
        }
        self.under_way.retain(|probe| self.extents[&probe.state].contains(&position));
        is_needed
    }

    fn has_effect(&self, ir: &Ir, op: &Op, moment: Moment) -> bool {
        // An op of an iteration that ran may be recorded after the test that ends the loop.
        let has_ended = |flag| self.ended.get(&flag).is_some_and(|&test| test < moment);
        match op.kind {
            // A snapshot has no gate, and an op after the loop may share it.
            OpKind::Scalar(ScalarOp::Snapshot { .. }) => true,
            OpKind::Scalar(ScalarOp::LoopTest { state, is_first: false, .. })
                if has_ended(state) =>
            {
                false
            }
            _ => !ir.flags_around(op.block).any(has_ended),
        }
    }

    fn note_test(&mut self, state: StoreId, is_first: bool, moment: Moment) {
        if is_first {
            self.ended.remove(&state);
            self.begun.insert(state, moment);
            self.under_way.retain(|probe| probe.state != state);
            self.under_way.push(Probe { state, first_test: moment, last_test: moment });
        } else if let Some(probe) = self.under_way.iter_mut().find(|probe| probe.state == state) {
            probe.last_test = moment;
        }
    }
}
