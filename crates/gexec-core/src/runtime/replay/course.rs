//! Reads from a run's log what became of each node.

use std::collections::HashSet;

use crate::base::arena::Arena;
use crate::codegen::{Lowered, Node};
use crate::ir::{Numbers, OpKind, ScalarOp, StoreId};
use crate::runtime::report::StatusWords;
use crate::schedule::StepId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// The host left it out, or it is the test of a loop that had ended.
    Absent,
    /// The host left it out because it had no items.
    Empty,
    /// This flag was not set.
    Skipped(StoreId),
    Ran,
    /// It ran, and is a check that found a fault.
    Failed,
}

/// The fate of each node in the run that had these `numbers` and `status`.
pub(super) fn fates(
    lowered: &Lowered,
    numbers: &Numbers,
    status: StatusWords<'_>,
) -> Arena<StepId, Fate> {
    let mut course =
        Course { lowered, numbers, status, log_position: 0, set_flags: HashSet::new() };
    lowered.nodes.values().map(|node| course.fate(node)).collect()
}

struct Course<'a> {
    lowered: &'a Lowered,
    numbers: &'a Numbers,
    status: StatusWords<'a>,
    /// The bits of the log that have been read.
    log_position: usize,
    /// The flags that are set at this point of the run.
    set_flags: HashSet<StoreId>,
}

impl Course<'_> {
    fn fate(&mut self, node: &Node) -> Fate {
        let op = self.lowered.op(node);
        let block = &self.lowered.ir.blocks[op.block];
        if self.numbers[block.enabled] == 0 {
            return Fate::Absent;
        }
        let closed = block.flag.filter(|flag| !self.set_flags.contains(flag));
        let is_enabled = self.numbers[node.enabled] != 0;
        let OpKind::Scalar(scalar) = &op.kind else {
            return match closed {
                _ if !is_enabled => Fate::Absent,
                Some(flag) => Fate::Skipped(flag),
                None if node.is_recorded(self.numbers) => Fate::Ran,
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
