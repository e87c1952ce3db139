//! The ranges of a list that run several times in a row, and the walk through their turns.

use std::ops::Range;

use super::CycleId;

/// The positions of one cycle in a list.
#[derive(Clone, Debug)]
pub(crate) struct CycleRange {
    pub(crate) cycle: CycleId,
    /// It is never empty.
    pub(crate) positions: Range<usize>,
    /// How many cycles it lies in, itself included.
    pub(crate) depth: usize,
    pub(crate) most_turns: u32,
}

/// The cycles of a list of ops or steps. The scheduler moves no step across the end of a cycle, so
/// they hold both for the order written and for the order in which the steps run.
#[derive(Clone, Debug)]
pub(crate) struct CycleRanges {
    /// In the order in which they start, each before those within it.
    ranges: Vec<CycleRange>,
    /// The length of the list.
    len: usize,
}

impl CycleRanges {
    pub(crate) fn new(mut ranges: Vec<CycleRange>, len: usize) -> Self {
        ranges.retain(|range| !range.positions.is_empty());
        ranges.sort_by_key(|range| (range.positions.start, range.depth));
        Self { ranges, len }
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, CycleRange> {
        self.ranges.iter()
    }

    /// How often each position runs if no loop is cut short.
    pub(crate) fn runs(&self) -> Vec<usize> {
        let mut runs = vec![1_usize; self.len];
        for range in &self.ranges {
            for count in &mut runs[range.positions.clone()] {
                *count = count.saturating_mul(range.most_turns as usize);
            }
        }
        runs
    }

    /// The longest ranges within which no cycle starts or ends, in order.
    pub(crate) fn stretches(&self) -> Vec<Range<usize>> {
        let ends = self.iter().flat_map(|range| [range.positions.start, range.positions.end]);
        let mut boundaries = Vec::from_iter(ends.chain([0, self.len]));
        boundaries.sort_unstable();
        boundaries.dedup();
        boundaries.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Each position as often as it runs, if `turns` gives the turns of each cycle.
    pub(crate) fn unrolled(
        &self,
        turns: impl Fn(&CycleRange) -> u32,
    ) -> impl Iterator<Item = usize> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || cursor.advance(self, &turns))
    }
}

/// A place in the walk through a list with cycles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    /// The position after the last one that it gave.
    position: usize,
    /// The cycles round that last position, from the outside in.
    open: Vec<OpenCycle>,
    /// The index of the first range that starts at `position` or later, and is not open.
    next_range: usize,
}

#[derive(Clone, Copy, Debug)]
struct OpenCycle {
    range: usize,
    cycle: CycleId,
    turn: u32,
}

impl Cursor {
    /// The next position. `turns` is asked at the end of each turn, so each cycle takes at least
    /// one, and its answer may fall on the way.
    pub(crate) fn advance(
        &mut self,
        cycles: &CycleRanges,
        turns: impl Fn(&CycleRange) -> u32,
    ) -> Option<usize> {
        while let Some(open) = self.open.last_mut()
            && let range = &cycles.ranges[open.range]
            && range.positions.end == self.position
        {
            open.turn += 1;
            if open.turn < turns(range) {
                (self.position, self.next_range) = (range.positions.start, open.range + 1);
                break;
            }
            self.open.pop();
        }
        while let Some(range) = cycles.ranges.get(self.next_range)
            && range.positions.start == self.position
        {
            self.open.push(OpenCycle { range: self.next_range, cycle: range.cycle, turn: 0 });
            self.next_range += 1;
        }
        if self.position == cycles.len {
            return None;
        }
        self.position += 1;
        Some(self.position - 1)
    }

    /// The turn that `cycle` is in, from 0. It is 0 outside that cycle.
    pub(crate) fn turn_of(&self, cycle: CycleId) -> u32 {
        self.open.iter().find(|open| open.cycle == cycle).map_or(0, |open| open.turn)
    }

    /// The depth of the innermost cycle that is past its first turn, or else 0.
    pub(crate) fn repeating_depth(&self) -> usize {
        self.open.iter().rposition(|open| open.turn > 0).map_or(0, |index| index + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arena::Id;

    #[test]
    fn nested_cycles_may_share_either_end() {
        let range = |index, positions, depth, most_turns| CycleRange {
            cycle: CycleId::from_index(index),
            positions,
            depth,
            most_turns,
        };
        let ranges = vec![range(2, 3..4, 2, 3), range(1, 1..2, 2, 2), range(0, 1..4, 1, 2)];
        let cycles = CycleRanges::new(ranges, 5);
        let unrolled = Vec::from_iter(cycles.unrolled(|range| range.most_turns));
        assert_eq!(unrolled, [0, 1, 1, 2, 3, 3, 3, 1, 1, 2, 3, 3, 3, 4]);
        assert_eq!(cycles.runs(), [1, 4, 2, 6, 1]);
        assert_eq!(cycles.stretches(), [0..1, 1..2, 2..3, 3..4, 4..5]);
    }
}
