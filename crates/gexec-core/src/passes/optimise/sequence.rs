//! The dispatches of a plan in order, and where two of them can meet.
//!
//! Only the ops that come to share a dispatch ever move. They may pass any op that they do not
//! depend on, and that does not depend on them.

use std::ops::Range;

use super::member::Member;
use crate::base::arena::Arena;
use crate::ir::{BlockId, Ir, Linked, OpId};
use crate::schedule::{ResourceId, Role};

/// How many dispatches an op may pass. It keeps the optimiser's time linear.
pub(super) const WINDOW: usize = 24;

/// What a dispatch must stay in order with.
#[derive(Clone, Debug, Default)]
pub(super) struct Footprint {
    /// Each resource, and whether it is written.
    accesses: Vec<(ResourceId, bool)>,
    /// Nothing may pass it.
    is_fence: bool,
}

impl Footprint {
    pub(super) fn of_op(ir: &Ir, op: OpId) -> Self {
        let mut this = Self { is_fence: ir.ops[op].kind.bounds_a_cycle(), ..Self::default() };
        for effect in ir.effects(&ir.ops[op]) {
            this.note(ir.stores[effect.store].resource, effect.writes);
        }
        this
    }

    pub(super) fn of_members<'a>(members: impl IntoIterator<Item = &'a Member>) -> Self {
        let mut this = Self::default();
        for each in members.into_iter().flat_map(|member| &member.uses) {
            this.note(each.resource, each.writes);
        }
        this
    }

    fn note(&mut self, resource: ResourceId, writes: bool) {
        match self.accesses.iter_mut().find(|(known, _)| *known == resource) {
            Some((_, is_written)) => *is_written |= writes,
            None => self.accesses.push((resource, writes)),
        }
    }

    pub(super) fn is_fence(&self) -> bool {
        self.is_fence
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.accesses.iter().for_each(|&(resource, writes)| self.note(resource, writes));
    }

    /// Whether the order of the two matters.
    pub(super) fn conflicts_with(&self, other: &Self) -> bool {
        self.is_fence || other.is_fence || self.shares(other, |a, b| a || b)
    }

    /// Whether this writes something that `other` uses.
    pub(super) fn feeds(&self, other: &Self) -> bool {
        self.shares(other, |writes, _| writes)
    }

    fn shares(&self, other: &Self, counts: impl Fn(bool, bool) -> bool) -> bool {
        self.accesses.iter().any(|&(resource, writes)| {
            other.accesses.iter().any(|&(each, also)| each == resource && counts(writes, also))
        })
    }
}

/// One dispatch.
pub(super) struct Unit<T> {
    pub(super) footprint: Footprint,
    /// The op that it stands for as long as nothing has joined it.
    pub(super) op: OpId,
    /// What the pass knows of it, if it can share a dispatch.
    pub(super) shared: Option<T>,
}

pub(super) struct Sequence<T> {
    pub(super) units: Vec<Unit<T>>,
}

impl<T> Sequence<T> {
    pub(super) fn new() -> Self {
        Self { units: Vec::new() }
    }

    /// The indices of the units that an op at the end may join.
    pub(super) fn recent(&self) -> Range<usize> {
        self.units.len().saturating_sub(WINDOW)..self.units.len()
    }

    /// The index at which the unit `earlier` can meet one with the footprint `later` that comes after
    /// all units. It is as early as possible.
    pub(super) fn meeting_place(&self, earlier: usize, later: &Footprint) -> Option<usize> {
        let between = &self.units[earlier + 1..];
        let needed = between.iter().rposition(|unit| unit.footprint.conflicts_with(later));
        let passed = &between[..needed.map_or(0, |last| last + 1)];
        let footprint = &self.units[earlier].footprint;
        let can_pass = |unit: &Unit<T>| !unit.footprint.conflicts_with(footprint);
        passed.iter().all(can_pass).then_some(earlier + passed.len())
    }

    /// Moves the unit `earlier` to its meeting `place` with `later`, where it becomes `joined`.
    pub(super) fn join(&mut self, earlier: usize, place: usize, later: &Footprint, joined: T) {
        self.units[earlier..=place].rotate_left(1);
        self.units[place].footprint.add(later);
        self.units[place].shared = Some(joined);
    }
}

/// What a pass has made of a unit.
pub(super) enum Dispatch {
    /// It stays as it is, and where it is.
    Op(OpId),
    Linked(Linked),
}

/// Puts the linked ones of `dispatches` into the flat list, and gives their ops.
pub(super) fn commit(ir: &mut Ir, dispatches: Vec<Dispatch>) -> Vec<OpId> {
    let mut written = std::mem::take(&mut ir.blocks[BlockId::ROOT].ops).into_iter();
    let (mut ops, mut added) = (Vec::with_capacity(written.len()), Vec::new());
    for dispatch in dispatches {
        let op = match dispatch {
            Dispatch::Op(op) => {
                ops.extend(written.by_ref().take_while(|&other| other != op));
                op
            }
            Dispatch::Linked(linked) => {
                let op = ir.add_linked(linked);
                added.push(op);
                op
            }
        };
        ops.push(op);
    }
    ops.extend(written);
    ir.blocks[BlockId::ROOT].ops = ops;
    added
}

/// How many of the dispatched ops use each resource, apart from the fills that prepare transients.
pub(super) fn count_users(ir: &Ir) -> Arena<ResourceId, usize> {
    let mut users = Arena::filled(ir.resource_count(), 0);
    for op in ir.dispatched_ops().into_iter().filter(|&op| ir.ops[op].role != Role::Prepare) {
        Footprint::of_op(ir, op).accesses.iter().for_each(|&(resource, _)| users[resource] += 1);
    }
    users
}
