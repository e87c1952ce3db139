//! Rolls loops: where iterations repeat, it keeps one turn of them as a [`Cycle`].
//!
//! The iterations before, between and after the cycles of a loop stay as they were traced.
//!
//! | Module | Job |
//! | --- | --- |
//! | `ids` | visits the ids in an op |
//! | `uses` | finds where each store is first and last used |
//! | `compare` | sorts the iterations of a loop into classes that are alike |
//! | `period` | finds where those classes repeat |
//! | `rebuild` | makes the IR anew, without the turns after the first |

mod compare;
mod ids;
mod period;
mod rebuild;
#[cfg(test)]
mod tests;
mod uses;

use std::collections::HashSet;

use compare::{Summary, Traced};
use period::Repetition;
use uses::Uses;

use super::taps::{Tap, tapped_nodes};
use crate::base::FastMap;
use crate::base::arena::{Arena, Id};
use crate::ir::{Cycle, Ir, Op, OpId, OpKind, StoreId, TracedLoop};
use crate::schedule::CycleId;

/// Assumes the IR as traced.
///
/// Leaves a `CycleStart` and a `CycleEnd` round the first turn of each repetition, and nothing of
/// its other turns. A node of which one of `taps` takes a single iteration stays outside all cycles.
pub(super) fn roll_loops(ir: &mut Ir, taps: &[Tap]) {
    let mut loops = std::mem::take(&mut ir.traced_loops);
    loops.retain(|traced_loop| period::may_repeat(&traced_loop.boundaries));
    if loops.is_empty() {
        return;
    }
    let single_taps = taps.iter().filter(|tap| tap.iteration.is_some());
    let tapped: HashSet<OpId> = single_taps.flat_map(|tap| tapped_nodes(ir, tap)).collect();
    let mut ops = std::mem::take(&mut ir.ops);
    let (uses, in_first_iterations) = (Uses::find(ir, &mut ops), ir.values.in_first_iterations());
    let mut rolled = Rolled {
        is_dropped: vec![false; ops.len()],
        innermost: vec![None; ops.len()],
        ends_before: FastMap::default(),
        stand_ins: Arena::filled(ir.stores.len(), None),
    };
    // Outer loops come first, so only those inner ones are compared that stay.
    for traced_loop in loops.iter().rev() {
        if rolled.is_dropped[traced_loop.boundaries[0]] {
            continue;
        }
        let traced =
            Traced { ir, uses: &uses, in_first_iterations: &in_first_iterations, tapped: &tapped };
        let iterations = compare::summarise(&traced, &mut ops, traced_loop);
        for repetition in period::find(&iterations, &traced_loop.boundaries) {
            let cycle = rolled.add_cycle(ir, &mut ops, traced_loop, repetition);
            rolled.reuse_stores(ir, &iterations, repetition, cycle);
        }
    }
    match ir.cycles.len() {
        0 => ir.ops = ops,
        _ => rebuild::rebuild(ir, ops, &rolled, &uses, &in_first_iterations),
    }
}

/// What becomes of the traced ops, by their indices, and of the stores.
struct Rolled {
    /// The op is in a turn after the first.
    is_dropped: Vec<bool>,
    /// The innermost cycle so far that holds the op.
    innermost: Vec<Option<CycleId>>,
    /// The ends of cycles that go before an op, from the outside in.
    ends_before: FastMap<usize, Vec<End>>,
    /// For each store that a later turn makes, its counterpart in the first.
    stand_ins: Arena<StoreId, Option<StoreId>>,
}

#[derive(Clone, Copy)]
enum End {
    First(CycleId),
    Last(CycleId),
}

impl End {
    fn kind(self) -> OpKind {
        match self {
            Self::First(cycle) => OpKind::CycleStart(cycle),
            Self::Last(cycle) => OpKind::CycleEnd(cycle),
        }
    }
}

impl Rolled {
    fn add_cycle(
        &mut self,
        ir: &mut Ir,
        ops: &mut Arena<OpId, Op>,
        traced_loop: &TracedLoop,
        repetition: Repetition,
    ) -> CycleId {
        let Repetition { first, period, turns } = repetition;
        let [start, second_turn, end] =
            [first, first + period, repetition.end()].map(|index| traced_loop.boundaries[index]);
        let [first, period, most_turns] = [first, period, turns].map(|number| number as u32);
        let outer = self.innermost[start].map(|outer| ir.cycles[outer]);
        let cycle = ir.cycles.push(Cycle {
            period,
            turns: match traced_loop.gate {
                Some(gate) => ir.values.turns(gate.limit, first, period, most_turns),
                None => ir.values.constant(most_turns),
            },
            most_turns,
            state: traced_loop.gate.map(|gate| gate.state),
            depth: outer.map_or(1, |outer| outer.depth + 1),
            most_turns_in_run: outer.map_or(1, |outer| outer.most_turns_in_run) * turns as u64,
        });
        self.ends_before.entry(start).or_default().push(End::First(cycle));
        self.ends_before.entry(second_turn).or_default().push(End::Last(cycle));
        self.innermost[start..second_turn].fill(Some(cycle));
        self.is_dropped[second_turn..end].fill(true);
        for id in (start..second_turn).map(OpId::from_index) {
            if let OpKind::Run(run) = &mut ops[id].kind
                && ir.values.is_iteration_at(run.iteration, traced_loop.depth)
            {
                let in_first_turn = ir.values.estimate(run.iteration) as u32;
                run.iteration = ir.values.iteration_in_cycle(in_first_turn, cycle);
            }
        }
        cycle
    }

    /// Lets the local stores of the first turn serve all turns.
    fn reuse_stores(
        &mut self,
        ir: &mut Ir,
        iterations: &[Summary],
        repetition: Repetition,
        cycle: CycleId,
    ) {
        let Repetition { first, period, .. } = repetition;
        for index in first..repetition.end() {
            let in_first_turn = &iterations[first + (index - first) % period];
            for (&store, &stand_in) in iterations[index].born.iter().zip(&in_first_turn.born) {
                match store == stand_in {
                    true => ir.stores[store].cycle = Some(cycle),
                    false => self.stand_ins[store] = Some(stand_in),
                }
            }
        }
        // Where the first turn uses a store from before the cycle, each later turn uses one from the
        // turn before it. So those two stores must be the same memory.
        for index in first.saturating_sub(period)..first {
            let Summary { born, last_used_in, .. } = &iterations[index];
            for (ordinal, &store) in born.iter().enumerate() {
                if last_used_in[ordinal] >= first {
                    let earlier = self.stand_ins[store].unwrap_or(store);
                    let later = iterations[index + period].born[ordinal];
                    ir.stores[later].resource = ir.stores[earlier].resource;
                }
            }
        }
    }
}
