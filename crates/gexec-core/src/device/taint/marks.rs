//! The tainted byte ranges of one resource.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;

use crate::base::error::Error;
use crate::base::next_serial;

/// The fault that tainted something.
#[derive(Debug)]
pub(crate) struct Cause {
    /// What a read of the tainted data gives.
    pub(crate) error: Error,
    /// The serial number of the run that had the fault.
    pub(crate) run: u64,
    /// The plan and the buffers whose growth cures it.
    pub(crate) cures: Vec<GrowthClock>,
}

impl Cause {
    /// Whether there has been such growth between the fault and the call with this `serial` number.
    pub(crate) fn was_cured_before(&self, serial: u64) -> bool {
        self.cures.iter().any(|clock| (self.run..serial).contains(&clock.0.load(Ordering::Relaxed)))
    }
}

/// When a plan or a buffer was last grown, as a serial number. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct GrowthClock(Arc<AtomicU64>);

impl GrowthClock {
    pub(crate) fn note_growth(&self) {
        self.0.store(next_serial(), Ordering::Relaxed);
    }
}

/// The node that tainted something. The default stands for no node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Author {
    /// The serial number of its plan.
    pub(crate) plan: u64,
    /// A hash of its path.
    pub(crate) node: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MarkKind {
    /// The data may be wrong.
    Computed,
    /// These are the items of a buffer that overflowed. Each is right, but some are missing.
    Truncated,
    /// This is the counter of a buffer that overflowed.
    Counter,
    /// A tainted flag or length kept a node from writing here.
    Skipped,
    /// The data is whole, but too short for its use in the run that is being replayed.
    Misused,
}

#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub(crate) author: Author,
    pub(crate) kind: MarkKind,
    pub(crate) cause: Arc<Cause>,
    /// The serial number of the last run that made or spread it.
    pub(crate) run: u64,
}

/// The ranges of different marks may overlap, because each mark can end by itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks(IndexMap<(Author, MarkKind), (Mark, Ranges)>);

impl Marks {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The oldest mark on any of `bytes`.
    pub(crate) fn find(&self, bytes: &Range<u64>) -> Option<&Mark> {
        self.0.values().find(|(_, ranges)| ranges.overlap(bytes)).map(|(mark, _)| mark)
    }

    /// Whether `author` has written tainted data to any of `bytes`.
    pub(crate) fn has_mark_of(&self, author: Author, bytes: &Range<u64>) -> bool {
        self.0.get(&(author, MarkKind::Computed)).is_some_and(|(_, ranges)| ranges.overlap(bytes))
    }

    /// Puts `mark` on `bytes`. It replaces the cause of an earlier mark of its author and kind.
    pub(crate) fn add(&mut self, mark: Mark, bytes: Range<u64>) {
        if !bytes.is_empty() {
            let entry = self.0.entry((mark.author, mark.kind));
            let (known, ranges) = entry.or_insert_with(|| (mark.clone(), Ranges::default()));
            *known = mark;
            ranges.add(bytes);
        }
    }

    /// Puts each mark that is on any of `from` on `to` as well, as data that `run` computed.
    pub(crate) fn spread(&mut self, from: &Range<u64>, to: &Range<u64>, run: u64) {
        let found = self.0.values().filter(|(_, ranges)| ranges.overlap(from));
        for mark in Vec::from_iter(found.map(|(mark, _)| mark.clone())) {
            let kind =
                if mark.kind == MarkKind::Truncated { MarkKind::Computed } else { mark.kind };
            self.add(Mark { kind, run, ..mark }, to.clone());
        }
    }

    /// Takes the marks that `ends` accepts off `bytes`.
    pub(crate) fn remove_if(&mut self, bytes: &Range<u64>, ends: impl Fn(&Mark) -> bool) {
        self.0.retain(|_, (mark, ranges)| {
            if ends(mark) {
                ranges.remove(bytes);
            }
            !ranges.0.is_empty()
        });
    }

    /// Gives `bytes` the marks that they have in `earlier`, and no others.
    pub(crate) fn restore(&mut self, earlier: &Self, bytes: &Range<u64>) {
        self.remove(bytes);
        for (mark, ranges) in earlier.0.values() {
            for range in &ranges.0 {
                self.add(mark.clone(), range.start.max(bytes.start)..range.end.min(bytes.end));
            }
        }
    }

    pub(crate) fn remove(&mut self, bytes: &Range<u64>) {
        self.remove_if(bytes, |_| true);
    }
}

/// Ranges that are not empty, and do not touch.
#[derive(Clone, Debug, Default)]
struct Ranges(Vec<Range<u64>>);

impl Ranges {
    fn overlap(&self, bytes: &Range<u64>) -> bool {
        self.0.iter().any(|range| overlap(range, bytes))
    }

    fn add(&mut self, mut bytes: Range<u64>) {
        self.0.retain(|range| {
            let touches = range.start <= bytes.end && bytes.start <= range.end;
            if touches {
                bytes = range.start.min(bytes.start)..range.end.max(bytes.end);
            }
            !touches
        });
        self.0.push(bytes);
    }

    fn remove(&mut self, bytes: &Range<u64>) {
        for cut in Vec::from_iter(self.0.extract_if(.., |range| overlap(range, bytes))) {
            let rest = [cut.start..bytes.start, bytes.end..cut.end];
            self.0.extend(rest.into_iter().filter(|range| !range.is_empty()));
        }
    }
}

pub(super) fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mark(node: u64) -> Mark {
        let cause = Arc::new(Cause { error: Error::NotSubmitted {}, run: 0, cures: Vec::new() });
        Mark { author: Author { plan: 0, node }, kind: MarkKind::Computed, cause, run: 0 }
    }

    /// For each of 12 bytes, the author of its oldest mark, or a dot.
    fn authors(marks: &Marks) -> String {
        let author = |at| marks.find(&(at..at + 1)).map(|mark| mark.author.node.to_string());
        (0..12).map(|at| author(at).unwrap_or(".".into())).collect()
    }

    #[test]
    fn each_mark_ends_by_itself_and_only_where_it_is_removed() {
        let mut marks = Marks::default();
        marks.add(mark(1), 0..6);
        marks.add(mark(2), 4..10);
        marks.remove_if(&(2..8), |mark| mark.author.node == 1);
        assert_eq!(authors(&marks), "11..222222..");
        marks.remove(&(5..7));
        assert_eq!(authors(&marks), "11..2..222..");
        marks.remove(&(0..12));
        assert!(marks.is_empty());
    }

    #[test]
    fn spreading_keeps_the_author() {
        let mut marks = Marks::default();
        marks.add(mark(1), 0..2);
        marks.add(mark(2), 2..4);
        marks.spread(&(3..6), &(8..12), 0);
        assert_eq!(authors(&marks), "1122....2222");
    }

    #[test]
    fn an_empty_range_is_never_tainted() {
        let mut marks = Marks::default();
        marks.add(mark(1), 4..4);
        assert!(marks.is_empty());
        marks.add(mark(1), 0..8);
        assert!(marks.find(&(4..4)).is_none());
    }
}
