//! When a write from clean inputs ends a mark that it is not proved to overwrite.
//!
//! Few programs can be proved to overwrite their outputs, and a run that fits must still cure the
//! one before it. So a write ends a mark from an earlier run on what it can reach, if:
//!
//! - its own node made the mark;
//! - it *renews* those bytes, and the mark is of a later node that also runs again;
//! - it runs over all of those bytes, and the mark is of its namesake in another plan;
//! - the overflow behind the mark has been cured by growing, and the write renews those bytes, or is
//!   of the mark's plan, or the bytes are a counter. A node that is skipped keeps its marks even so.
//!
//! A write *renews* bytes if its node has tainted them before, or it runs over all of their items.

use std::collections::HashSet;

use crate::device::taint::{Author, Mark, MarkKind};

/// What is known of a run as a whole.
pub(super) struct Rerun {
    pub(super) serial: u64,
    /// The nodes that run, in any iteration.
    pub(super) running: HashSet<Author>,
    /// The other nodes of the plan.
    pub(super) skipped: HashSet<Author>,
}

/// One write, by a node whose inputs are clean.
pub(super) struct CleanWrite {
    pub(super) author: Author,
    /// It has a mark of its own on the bytes.
    pub(super) has_tainted_them: bool,
    /// Its domain has as many items as the bytes hold.
    pub(super) covers_them: bool,
}

impl Rerun {
    /// Whether `author` made `mark` in an earlier run.
    pub(super) fn is_earlier_mark_of(&self, author: Author, mark: &Mark) -> bool {
        mark.author == author && mark.run != self.serial
    }

    pub(super) fn ends(&self, write: &CleanWrite, mark: &Mark) -> bool {
        let renews = write.has_tainted_them || write.covers_them;
        let follows_growth = mark.cause.was_cured_before(self.serial)
            && !self.skipped.contains(&mark.author)
            && (renews || mark.author.plan == write.author.plan || mark.kind == MarkKind::Counter);
        mark.run != self.serial
            && (mark.author == write.author
                || (renews && self.running.contains(&mark.author))
                || (write.covers_them && mark.author.node == write.author.node)
                || follows_growth)
    }

    /// Whether a program that can reach a counter among other words is taken to reset it.
    pub(super) fn resets_counter(&self, author: Author, mark: &Mark) -> bool {
        (mark.author.plan == author.plan && mark.run != self.serial)
            || mark.cause.was_cured_before(self.serial)
    }
}
