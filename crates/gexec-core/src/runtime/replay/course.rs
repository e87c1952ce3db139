//! Reads from a run's log what became of each node.

use std::collections::{HashMap, HashSet};

use crate::codegen::Lowered;
use crate::ir::{Numbers, Op, OpKind, ScalarOp, StoreId};
use crate::runtime::report::StatusWords;
use crate::schedule::Cursor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// The host left it out, it is past the limit of its loop, or it is the test of a loop that had
    /// ended.
    Absent,
    /// The host left it out because it had no items.
    Empty,
    /// This flag was not set.
    Skipped(StoreId),
    Ran,
    /// It ran, and is a check that found a fault.
    Failed,
}

/// One node in one turn of the cycles round it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    /// Its place among the ops as they were written.
    pub(super) index: usize,
    pub(super) fate: Fate,
    /// It belongs to an iteration that did not run.
    pub(super) is_in_ended_loop: bool,
    /// The depth of the innermost cycle round it that is past its first turn, or else 0.
    pub(super) repeating_depth: usize,
}

/// The nodes of the run that had these `numbers` and `status`, in the order written, with cycles
/// unrolled.
pub(super) fn visits(lowered: &Lowered, numbers: &Numbers, status: StatusWords<'_>) -> Vec<Visit> {
    let (set_flags, allowed) = (HashSet::new(), HashMap::new());
    let mut course = Course { lowered, numbers, status, log_position: 0, set_flags, allowed };
    let (mut cursor, mut visits) = (Cursor::default(), Vec::new());
    while let Some(index) =
        cursor.advance(&lowered.written.cycles, |range| lowered.turns(range, numbers))
    {
        let op = &lowered.ir.ops[lowered.written.ops[index]];
        let (is_in_ended_loop, fate) = (course.is_in_ended_loop(op), course.fate(op));
        course.count_iteration(op);
        let repeating_depth = cursor.repeating_depth();
        visits.push(Visit { index, fate, is_in_ended_loop, repeating_depth });
    }
    visits
}

struct Course<'a> {
    lowered: &'a Lowered,
    numbers: &'a Numbers,
    status: StatusWords<'a>,
    /// The bits of the log that have been read.
    log_position: usize,
    /// The flags that are set at this point of the run.
    set_flags: HashSet<StoreId>,
    /// By the state of each loop that has begun, how many more iterations its limit allows.
    allowed: HashMap<StoreId, u64>,
}

impl Course<'_> {
    /// The flags of the blocks round `op`.
    fn flags_around(&self, op: &Op) -> impl Iterator<Item = StoreId> {
        self.lowered.ir.flags_around(op.block)
    }

    fn is_in_ended_loop(&self, op: &Op) -> bool {
        let has_ended = |flag| self.allowed.contains_key(&flag) && !self.set_flags.contains(&flag);
        match op.kind {
            OpKind::Scalar(ScalarOp::LoopTest { state, is_first: false, .. }) => has_ended(state),
            _ => self.flags_around(op).any(has_ended),
        }
    }

    /// Notes how many iterations the limit allows after `op`, if that is the test of a loop.
    fn count_iteration(&mut self, op: &Op) {
        if let OpKind::Scalar(ScalarOp::LoopTest { state, is_first, limit, .. }) = op.kind {
            let allowed = self.allowed.entry(state).or_default();
            *allowed = if is_first { self.numbers[limit] } else { allowed.saturating_sub(1) };
        }
    }

    fn fate(&mut self, op: &Op) -> Fate {
        let block = &self.lowered.ir.blocks[op.block];
        // The host records whole turns, so the last one may hold iterations past the limit.
        let is_past_limit = self.flags_around(op).any(|flag| self.allowed.get(&flag) == Some(&0))
            && !matches!(op.kind, OpKind::Scalar(ScalarOp::Snapshot { .. }));
        if self.numbers[block.enabled] == 0 || is_past_limit {
            return Fate::Absent;
        }
        let closed = block.flag.filter(|flag| !self.set_flags.contains(flag));
        let is_enabled = self.numbers[op.enabled] != 0;
        let OpKind::Scalar(scalar) = &op.kind else {
            return match closed {
                _ if !is_enabled => Fate::Absent,
                Some(flag) => Fate::Skipped(flag),
                None if op.is_recorded(self.numbers) => Fate::Ran,
                None => Fate::Empty,
            };
        };
        match (scalar, closed) {
            // The host leaves out a check that it knows to pass.
            (ScalarOp::Check { .. }, None) if !is_enabled => Fate::Ran,
            _ if !is_enabled => Fate::Absent,
            (ScalarOp::Snapshot { .. }, _) => Fate::Ran,
            (ScalarOp::LoopTest { state, is_first: false, .. }, _)
                if !self.set_flags.contains(state) =>
            {
                Fate::Absent
            }
            (&(ScalarOp::OpenGate { flag, .. } | ScalarOp::LoopTest { state: flag, .. }), _) => {
                if closed.is_none() && self.next_bit() {
                    self.set_flags.insert(flag);
                } else {
                    self.set_flags.remove(&flag);
                }
                closed.map_or(Fate::Ran, Fate::Skipped)
            }
            (_, Some(flag)) => Fate::Skipped(flag),
            (_, None) if scalar.logs() && self.next_bit() => Fate::Failed,
            (_, None) => Fate::Ran,
        }
    }

    fn next_bit(&mut self) -> bool {
        self.log_position += 1;
        self.status.log_bit(self.log_position - 1)
    }
}
