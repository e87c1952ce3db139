//! Tells a run that is submitted in batches whether anything else has written its memory.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use super::marks::overlap;

/// It hears of the writes to any number of ranges, in any resources.
#[derive(Debug, Default)]
pub(crate) struct Watch(Arc<AtomicBool>);

impl Watch {
    pub(crate) fn has_seen_a_write(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// The watches on one resource, each with its bytes.
#[derive(Debug, Default)]
pub(super) struct Watchers(Vec<(Range<u64>, Weak<AtomicBool>)>);

impl Watchers {
    pub(super) fn add(&mut self, bytes: Range<u64>, watch: &Watch) {
        self.0.retain(|(_, watch)| watch.strong_count() > 0);
        self.0.push((bytes, Arc::downgrade(&watch.0)));
    }

    /// The watches that still exist, but for `own`.
    pub(super) fn others(&self, own: Option<&Watch>) -> impl Iterator<Item = (&Range<u64>, Watch)> {
        let alive = self.0.iter().filter_map(|(bytes, weak)| Some((bytes, Watch(weak.upgrade()?))));
        alive.filter(move |(_, watch)| own.is_none_or(|own| !Arc::ptr_eq(&own.0, &watch.0)))
    }

    pub(super) fn note_write(&self, written: &Range<u64>, own: Option<&Watch>) {
        for (_, watch) in self.others(own).filter(|(bytes, _)| overlap(bytes, written)) {
            watch.0.store(true, Ordering::SeqCst);
        }
    }
}
