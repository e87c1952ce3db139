//! Loops as they were traced, and the cycles that the `roll` pass makes of them.
//!
//! A *cycle* is the ops between a `CycleStart` and its `CycleEnd`. They are one *turn*, which holds
//! `period` iterations of a loop, and the host records them once for each turn. All turns are
//! alike: an op has the same operands, flag and `enabled` in each, and only the iteration number
//! differs. A limit may end a `repeat_until` within a turn. Its tests count the iterations, so they
//! then close the gate of the rest of that turn.
//!
//! A pass that goes through the ops in order must allow for what an earlier turn has done:
//!
//! - At the start of a cycle, whatever the cycle writes may have been written already.
//! - What is read early in a turn may have been written late in the turn before.
//! - A transient that one turn makes and the next one reads is *two stores of one resource*: the
//!   one that the turn writes, and the one that was made before the cycle, which the turn reads. So
//!   readers and writers must be matched by resource.

use std::collections::HashSet;

use super::{Ir, OpId, OpKind, StoreId, Value};
use crate::base::arena::Arena;
use crate::schedule::{CycleId, CycleRange, CycleRanges, ResourceId};

/// A `repeat` or a `repeat_until` as it was traced, with ops for every iteration.
#[derive(Debug)]
pub(crate) struct TracedLoop {
    /// The index of the first op of each iteration, and then that of the op after the last.
    pub(crate) boundaries: Vec<usize>,
    /// The stores from this one on were made after the loop began.
    pub(crate) first_store: StoreId,
    /// How many loops it lies in, itself included.
    pub(crate) depth: u32,
    /// `None` for a `repeat`.
    pub(crate) gate: Option<LoopGate>,
}

/// What ends a `repeat_until` before its maximum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoopGate {
    pub(crate) state: StoreId,
    /// The maximum that the host sets for each run.
    pub(crate) limit: Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cycle {
    /// The iterations in one turn.
    pub(crate) period: u32,
    /// The turns that the host records in a run. It is at least 1: if the limit of the loop comes
    /// before the cycle, the `enabled` of its ops is zero.
    pub(crate) turns: Value,
    pub(crate) most_turns: u32,
    /// The state of its loop, if that is a `repeat_until`. Once its first word is zero, further
    /// turns have no effect.
    pub(crate) state: Option<StoreId>,
    /// How many cycles it lies in, itself included.
    pub(crate) depth: usize,
    /// Its turns in a whole run, times those of the cycles round it.
    pub(crate) most_turns_in_run: u64,
}

impl Ir {
    /// `ops` without the ends of cycles, and the ranges of the cycles among them.
    pub(crate) fn split_off_cycles(&self, ops: Vec<OpId>) -> (Vec<OpId>, CycleRanges) {
        let mut others = Vec::with_capacity(ops.len());
        let (mut starts, mut ranges) = (Vec::new(), Vec::new());
        for op in ops {
            match self.ops[op].kind {
                OpKind::CycleStart(_) => starts.push(others.len()),
                OpKind::CycleEnd(cycle) => {
                    let start = starts.pop().expect("a cycle starts before it ends");
                    let Cycle { depth, most_turns, .. } = self.cycles[cycle];
                    let positions = start..others.len();
                    ranges.push(CycleRange { cycle, positions, depth, most_turns });
                }
                _ => others.push(op),
            }
        }
        let len = others.len();
        (others, CycleRanges::new(ranges, len))
    }

    /// All ops in the order written, each as often as it was traced.
    pub(crate) fn unrolled_ops(&self) -> Vec<OpId> {
        let (ops, cycles) = self.split_off_cycles(self.all_ops());
        cycles.unrolled(|range| range.most_turns).map(|position| ops[position]).collect()
    }

    /// How many traced ops each op stands for. It is zero for the end of a cycle.
    pub(crate) fn runs_of_ops(&self) -> Arena<OpId, usize> {
        let (ops, cycles) = self.split_off_cycles(self.all_ops());
        let mut runs = Arena::filled(self.ops.len(), 0);
        ops.into_iter().zip(cycles.runs()).for_each(|(op, count)| runs[op] = count);
        runs
    }

    /// The resources that the live ops of each cycle write.
    pub(crate) fn writes_of_cycles(&self) -> Arena<CycleId, HashSet<ResourceId>> {
        let mut writes = Arena::filled(self.cycles.len(), HashSet::new());
        let (ops, cycles) = self.split_off_cycles(self.live_ops());
        for range in cycles.iter() {
            let ops = ops[range.positions.clone()].iter();
            let effects = ops.flat_map(|&op| self.effects(&self.ops[op]));
            let written = effects.filter(|effect| effect.writes);
            writes[range.cycle].extend(written.map(|effect| self.stores[effect.store].resource));
        }
        writes
    }

    /// How many cycles make `store` anew in each of their turns.
    pub(crate) fn cycle_depth(&self, store: StoreId) -> usize {
        self.stores[store].cycle.map_or(0, |cycle| self.cycles[cycle].depth)
    }
}
