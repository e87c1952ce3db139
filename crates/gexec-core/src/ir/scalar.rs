//! The ops that keep books: counts, checks, gates and the arguments of dispatches.

use super::{Address, Amount, ExcessId, FaultId, LoopId, Part, StoreId, Tiling, Value, Values};

/// Bookkeeping that one invocation does.
#[derive(Debug)]
pub(crate) enum ScalarOp {
    /// Writes `count` to a store that nothing else writes, so that it stays what it is now.
    Snapshot {
        count: Amount,
        into: StoreId,
    },
    StoreCount {
        count: Amount,
        into: Address,
    },
    /// Reports `fault` if `needed` passes `found`. If it comes before an op that it accompanies,
    /// the fault also taints what that op writes. A failure also leaves `needed` in `excess`.
    Check {
        needed: Amount,
        found: Amount,
        fault: FaultId,
        excess: Option<ExcessId>,
        taints: Vec<TaintedPart>,
    },
    /// Lowers `counter` to `capacity`: always, or else only if it is still the count that a check
    /// left in `only_if_at`.
    Clamp {
        counter: Address,
        capacity: Value,
        only_if_at: Option<ExcessId>,
    },
    /// Sets `flag` if `condition` holds and the gate round this op is open.
    OpenGate {
        condition: Condition,
        flag: StoreId,
    },
    /// The test before an iteration of a loop, or after its last one. `state` has three words:
    /// the flag of the body, the phase of the last test that the loop reached, and the iterations
    /// so far.
    LoopTest {
        id: LoopId,
        state: StoreId,
        done: Condition,
        /// Which arrangement of the carried buffers holds the state at this test.
        phase: u32,
        is_first: bool,
        /// The most iterations in this run.
        limit: Value,
    },
    /// Writes the arguments of an indirect dispatch, which are zero under a closed gate. There are
    /// `items` along x, divided as `tiling` says, and `rest` gives the workgroups along y and z.
    SizeDispatch {
        items: Amount,
        tiling: Tiling,
        rest: [Value; 2],
        arguments: StoreId,
    },
    /// Copies the arguments of an indirect dispatch, and reports `fault` if they are past the
    /// device's limit.
    GuardDispatch {
        source: Address,
        arguments: StoreId,
        fault: FaultId,
    },
}

impl ScalarOp {
    /// The amounts that it reads.
    pub(crate) fn amounts(&self) -> [Option<Amount>; 2] {
        match *self {
            Self::Snapshot { count, .. }
            | Self::StoreCount { count, .. }
            | Self::SizeDispatch { items: count, .. } => [Some(count), None],
            Self::Check { needed, found, .. } => [Some(needed), Some(found)],
            Self::OpenGate { condition, .. } | Self::LoopTest { done: condition, .. } => {
                [condition.number(), None]
            }
            Self::Clamp { .. } | Self::GuardDispatch { .. } => [None, None],
        }
    }

    pub(super) fn amounts_mut(&mut self) -> [Option<&mut Amount>; 2] {
        match self {
            Self::Snapshot { count, .. }
            | Self::StoreCount { count, .. }
            | Self::SizeDispatch { items: count, .. } => [Some(count), None],
            Self::Check { needed, found, .. } => [Some(needed), Some(found)],
            Self::OpenGate { condition, .. } | Self::LoopTest { done: condition, .. } => {
                match &mut condition.subject {
                    Subject::Number(number) => [Some(number), None],
                    Subject::AnyFault => [None, None],
                }
            }
            Self::Clamp { .. } | Self::GuardDispatch { .. } => [None, None],
        }
    }

    /// Whether it adds a bit to the run's log, unless its gate is closed or its loop has ended.
    pub(crate) fn logs(&self) -> bool {
        matches!(
            self,
            Self::Check { .. }
                | Self::OpenGate { .. }
                | Self::LoopTest { .. }
                | Self::GuardDispatch { .. }
        )
    }
}

/// Memory that a failed check taints.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TaintedPart {
    pub(crate) store: StoreId,
    pub(crate) part: Part,
    pub(crate) kind: TaintedAs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TaintedAs {
    /// The items of a buffer that overflowed. Each is right, but some are missing.
    Truncated,
    /// The counter of a buffer that overflowed.
    Counter,
    /// Data that taints what is computed from it. It is itself whole unless the plan writes it.
    Input,
}

/// Holds if `(subject == compared) != negated`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    pub(crate) subject: Subject,
    pub(crate) compared: u32,
    pub(crate) negated: bool,
}

impl Condition {
    /// Whether it holds, as 0 or 1, if the host can tell.
    pub(crate) fn on_host(self, values: &mut Values) -> Option<Value> {
        let (Some(Amount::Host(number)), 0) = (self.number(), self.compared) else { return None };
        Some(match self.negated {
            true => values.less(Value::ZERO, number),
            false => values.less(number, Value::ONE),
        })
    }

    pub(crate) fn number(self) -> Option<Amount> {
        match self.subject {
            Subject::Number(number) => Some(number),
            Subject::AnyFault => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Number(Amount),
    /// 1 if the run has had a fault so far, and 0 otherwise.
    AnyFault,
}
