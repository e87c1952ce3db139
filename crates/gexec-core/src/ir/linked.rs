//! One dispatch that does the work of several ops.
//!
//! Those ops are its *members*. They stay where they were written, so that errors, taint and
//! `explain` still speak of them, and only the linked op is dispatched.

use super::{BlockId, Effect, Ir, Op, OpId, OpKind, OpOrigin, StoreId, Work};
use crate::base::FastMap;
use crate::schedule::CycleId;
use crate::shader::{Division, Obstacle, Spread};

#[derive(Clone, Debug)]
pub(crate) struct Linked {
    pub(crate) stages: Vec<Stage>,
    pub(crate) driver: Driver,
    pub(crate) work: Work,
    /// Its stages are one turn of this cycle, and its one workgroup runs all turns.
    pub(crate) cycle: Option<CycleId>,
    /// What it does with each store that it binds. A store that it keeps in a register alone is not
    /// among them.
    pub(crate) effects: Vec<Effect>,
}

impl Linked {
    pub(crate) fn members(&self) -> impl Iterator<Item = OpId> {
        self.stages.iter().flat_map(|stage| stage.members.iter().copied()).chain(self.host())
    }

    /// Whether one workgroup runs its stages in turn.
    pub(crate) fn is_serial(&self) -> bool {
        matches!(self.driver, Driver::Own(division) if division.spread == Spread::Serial)
    }

    pub(crate) fn host(&self) -> Option<OpId> {
        match self.driver {
            Driver::Host(host) => Some(host),
            Driver::Own(_) => None,
        }
    }
}

/// What calls the stages.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Driver {
    /// An entry point that gexec writes.
    Own(Division),
    /// The entry point of this stock kernel, whenever it loads or stores a hooked item.
    Host(OpId),
}

/// Ops that run over the same items. All of them take one item before any takes the next.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub(crate) members: Vec<OpId>,
    pub(crate) registers: Vec<Register>,
    /// The members that run only for the items that an earlier one keeps.
    pub(crate) filtered: Vec<OpId>,
    /// The stores whose items the host loads from the stage, or stores into it.
    pub(crate) hooked: Vec<StoreId>,
    /// It must wait for the stages before it.
    pub(crate) follows_barrier: bool,
    /// In a workgroup that runs several stages, its code is repeated for four items.
    pub(crate) is_unrolled: bool,
}

/// The item of a store that a stage keeps in a variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Register {
    pub(crate) store: StoreId,
    pub(crate) words: u32,
    /// It is loaded before the first member runs.
    pub(crate) is_loaded: bool,
    /// It is stored after the last.
    pub(crate) is_stored: bool,
}

impl Register {
    /// Whether the store needs no memory at all.
    pub(crate) fn is_private(self) -> bool {
        !self.is_loaded && !self.is_stored
    }
}

/// Why an op was not fused with the op whose result it reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeptApart {
    pub(crate) writer: OpId,
    pub(crate) reader: OpId,
    pub(crate) obstacle: Obstacle,
}

/// What the optimiser has left for `explain`, and for undoing its work.
#[derive(Debug, Default)]
pub(crate) struct Optimised {
    pub(crate) kept_apart: Vec<KeptApart>,
    /// The helpers that are dead only because of linked ops.
    pub(crate) dropped_helpers: Vec<OpId>,
    /// The error for which the linked ops were taken apart again.
    pub(crate) failure: Option<String>,
}

impl Ir {
    /// Makes the op that dispatches the members of `linked`, and is named after the first node among
    /// them. The caller puts it into the flat list.
    pub(crate) fn add_linked(&mut self, linked: Linked) -> OpId {
        let members = Vec::from_iter(linked.members());
        let node = members.iter().find(|&&member| self.ops[member].origin == OpOrigin::User);
        let Op { label, block, mut enabled, .. } = self.ops[*node.unwrap_or(&members[0])];
        for member in members {
            self.ops[member].is_member = true;
            enabled = self.values.max(enabled, self.ops[member].enabled);
        }
        // Each stage of one workgroup tests its own gate.
        let block = if linked.is_serial() { BlockId::ROOT } else { block };
        let kind = OpKind::Linked(Box::new(linked));
        self.ops.push(Op::new(label, OpOrigin::Helper, kind, block, enabled))
    }

    /// The ops whose work the dispatch of `op` does: its members if it is linked, or else itself.
    pub(crate) fn done_by(&self, op: OpId) -> impl Iterator<Item = OpId> {
        let linked = match &self.ops[op].kind {
            OpKind::Linked(linked) => Some(linked),
            _ => None,
        };
        let members = linked.into_iter().flat_map(|linked| linked.members());
        members.chain(linked.is_none().then_some(op))
    }

    /// Each op that does not have a dispatch to itself, with the first linked op that does its work.
    pub(crate) fn shared_dispatches(&self) -> FastMap<OpId, &Linked> {
        let mut shared = FastMap::default();
        for op in self.dispatched_ops() {
            if let OpKind::Linked(linked) = &self.ops[op].kind
                && (linked.cycle.is_some() || linked.members().nth(1).is_some())
            {
                for member in linked.members() {
                    shared.entry(member).or_insert(&**linked);
                }
            }
        }
        shared
    }

    pub(crate) fn has_linked_ops(&self) -> bool {
        self.ops.values().any(|op| op.is_member)
    }

    /// Gives each member its own dispatch again, because a linked op met with `failure`.
    pub(crate) fn unlink(&mut self, failure: String) {
        for op in self.ops.values_mut() {
            op.is_dead |= matches!(op.kind, OpKind::Linked(_));
            op.is_member = false;
        }
        let Optimised { dropped_helpers, .. } = std::mem::take(&mut self.optimised);
        dropped_helpers.into_iter().for_each(|helper| self.ops[helper].is_dead = false);
        self.optimised.failure = Some(failure);
    }
}
