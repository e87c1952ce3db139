//! Finds the stretches of a loop that repeat, and are worth rolling.

use super::compare::Summary;

/// The most iterations after which a loop is seen to repeat.
const LONGEST_PERIOD: usize = 64;
/// A shorter stretch stays unrolled. It costs little to compile, and its iterations can be fused.
const FEWEST_TURNS: usize = 3;
const FEWEST_OPS: usize = 32;

/// `turns` times `period` iterations from `first` on, in which each turn is like the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Repetition {
    pub(super) first: usize,
    pub(super) period: usize,
    pub(super) turns: usize,
}

impl Repetition {
    /// The iteration after its last one.
    pub(super) fn end(self) -> usize {
        self.first + self.period * self.turns
    }
}

/// The repetitions among `iterations`, in order. `boundaries` has the index of the first op of each
/// iteration, and then that of the op after the last.
pub(super) fn find(iterations: &[Summary], boundaries: &[usize]) -> Vec<Repetition> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < iterations.len() {
        let longest = LONGEST_PERIOD.min((iterations.len() - start) / FEWEST_TURNS);
        let candidates = (1..=longest).filter_map(|period| at(iterations, start, period));
        // Of equals, this takes the last, which has the shortest period.
        let best = candidates.rev().max_by_key(|each| each.period * (each.turns - 1));
        start = best.map_or(start + 1, Repetition::end);
        found.extend(
            best.filter(|best| boundaries[best.end()] - boundaries[best.first] >= FEWEST_OPS),
        );
    }
    found
}

/// The repetition that follows from iterations, from `start` on, that are like the one `period` later.
fn at(iterations: &[Summary], start: usize, period: usize) -> Option<Repetition> {
    let pairs = iterations[start..].iter().zip(&iterations[start + period..]);
    let matches = pairs.take_while(|(early, late)| early.class == late.class).count();
    if matches < period {
        return None;
    }
    let (end, pattern) = (start + period + matches, &iterations[start..start + period]);
    // The passes go through a cycle once, so they must enter it in the state that a turn leaves.
    let needs_prologue = pattern.iter().any(|iteration| iteration.affects_later_ones);
    let first = if needs_prologue { start + period } else { start };
    let least_period = pattern.iter().map(|iteration| iteration.least_period).max()?;
    let period = least_period.next_multiple_of(period);
    let turns = (end - first) / period;
    (turns >= FEWEST_TURNS).then_some(Repetition { first, period, turns })
}

/// Whether a loop with these `boundaries` is long enough to hold a repetition.
pub(super) fn may_repeat(boundaries: &[usize]) -> bool {
    let iterations = boundaries.len() - 1;
    iterations >= FEWEST_TURNS && boundaries[iterations] - boundaries[0] >= FEWEST_OPS
}
