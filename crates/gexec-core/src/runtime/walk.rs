//! The order in which the dispatches of one run are recorded, with cycles unrolled.

use super::Compiled;
use crate::ir::Numbers;
use crate::schedule::Cursor;

/// One dispatch to record.
pub(super) struct Stop {
    /// Its position in the schedule's order.
    pub(super) position: usize,
    /// The schedule starts a pass here, or at a node since the last stop that the host left out.
    pub(super) starts_pass: bool,
}

#[derive(Default)]
pub(super) struct Walk {
    cursor: Cursor,
}

impl Walk {
    /// Where the last stop is.
    pub(super) fn cursor(&self) -> &Cursor {
        &self.cursor
    }

    pub(super) fn next(&mut self, compiled: &Compiled, numbers: &Numbers) -> Option<Stop> {
        let (lowered, mut starts_pass) = (&compiled.lowered, false);
        loop {
            let position =
                self.cursor.advance(&lowered.cycles, |range| lowered.turns(range, numbers))?;
            starts_pass |= compiled.schedule.splits_at(position);
            if compiled.node_at(position).is_recorded(numbers) {
                return Some(Stop { position, starts_pass });
            }
        }
    }
}
