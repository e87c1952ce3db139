//! Whether ops can take turns on each item, and which items they then keep in registers.

use std::rc::Rc;

use super::division::Thresholds;
use super::member::{Member, Use};
use crate::base::arena::Arena;
use crate::ir::{Ir, OpId, Register, Stage, StoreId, Target, Work};
use crate::schedule::{ResourceId, Role};
use crate::shader::{Indexing, Obstacle};

/// Wider items stay in memory.
const MOST_REGISTER_WORDS: usize = 16;

/// What the optimiser knows of the whole plan.
pub(super) struct Context<'a> {
    pub(super) ir: &'a Ir,
    pub(super) target: &'a Target,
    pub(super) thresholds: Thresholds,
    /// See [`count_users`](super::sequence::count_users).
    pub(super) users: &'a Arena<ResourceId, usize>,
}

/// Ops that run over the same items, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub(super) members: Vec<Rc<Member>>,
    pub(super) registers: Vec<Register>,
    /// The members that run only for the items that an earlier one keeps.
    pub(super) filtered: Vec<OpId>,
    /// The stores whose items a host loads from the group, or stores into it.
    pub(super) hooked: Vec<StoreId>,
}

/// The uses of one resource, each with the index of its member.
type Uses<'a> = [(usize, &'a Use)];

impl Group {
    /// Fails if running `members` item by item could give another result than running them one by
    /// one.
    pub(super) fn new(
        context: &Context<'_>,
        members: Vec<Rc<Member>>,
        filtered: Vec<OpId>,
    ) -> Result<Self, Obstacle> {
        let mut all = Vec::with_capacity(members.iter().map(|member| member.uses.len()).sum());
        for (index, member) in members.iter().enumerate() {
            all.extend(member.uses.iter().map(|each| (index, each)));
        }
        all.sort_by_key(|(_, each)| each.resource);
        let mut by_resource = Vec::from_iter(all.chunk_by(|a, b| a.1.resource == b.1.resource));
        // In the order of their first uses, so that like programs give like modules.
        by_resource.sort_by_key(|uses| (uses[0].0, uses[0].1.via));
        let mut registers = Vec::with_capacity(by_resource.len());
        for uses in by_resource {
            let is_shared = uses.iter().any(|(member, _)| *member != uses[0].0);
            if is_item_by_item(uses) {
                registers.extend(register(context, &members, uses));
            } else if is_shared && uses.iter().any(|(_, each)| each.is_exclusive) {
                return Err("one writes a buffer of which either reaches other items than its own");
            }
        }
        Ok(Self { members, registers, filtered, hooked: Vec::new() })
    }

    pub(super) fn work(&self) -> Work {
        self.members[0].work
    }

    pub(super) fn uses(&self) -> impl Iterator<Item = &Use> {
        self.members.iter().flat_map(|member| &member.uses)
    }

    pub(super) fn register(&self, store: StoreId) -> Option<Register> {
        self.registers.iter().copied().find(|register| register.store == store)
    }

    pub(super) fn has_sweeps(&self) -> bool {
        self.members.iter().any(|member| member.is_sweep())
    }

    pub(super) fn to_stage(&self) -> Stage {
        Stage {
            members: self.members.iter().map(|member| member.op).collect(),
            registers: self.registers.clone(),
            filtered: self.filtered.clone(),
            hooked: self.hooked.clone(),
            follows_barrier: false,
            is_unrolled: false,
        }
    }
}

/// How many members have one of `uses`, counted as [`Context::users`] is.
fn count_users(ir: &Ir, members: &[Rc<Member>], uses: &Uses<'_>) -> usize {
    let users = uses.chunk_by(|a, b| a.0 == b.0).map(|own| members[own[0].0].op);
    users.filter(|&op| ir.ops[op].role != Role::Prepare).count()
}

/// Whether all `uses` reach the same bytes for item `i`, and no others.
fn is_item_by_item(uses: &Uses<'_>) -> bool {
    let first = uses[0].1;
    uses.iter().all(|(_, each)| {
        each.indexing == Indexing::OwnItem
            && each.store == first.store
            && each.view.stride() == first.view.stride()
    })
}

/// The register for a store that the members use item by item, if it is worth one.
fn register(context: &Context<'_>, members: &[Rc<Member>], uses: &Uses<'_>) -> Option<Register> {
    let (ir, first) = (context.ir, uses[0].1);
    let (store, words) = (first.store, first.view.stride() / 4);
    let any = |holds: fn(&Use) -> bool| uses.iter().any(|(_, each)| holds(each));
    if any(|each| !each.is_plain) || words > MOST_REGISTER_WORDS {
        return None;
    }
    let starts_afresh = first.always_assigns && !first.reads;
    let is_private = starts_afresh
        && !ir.stores[store].outlives_the_run()
        && count_users(ir, members, uses) == context.users[first.resource];
    if is_private {
        return Some(Register { store, words: words as u32, is_loaded: false, is_stored: false });
    }
    // It is loaded and stored for every item, so that must be in bounds, and must add no traffic.
    let is_stored = any(|each| each.writes);
    let is_always_used =
        if is_stored { any(|each| each.always_assigns) } else { any(|each| each.always_touches) };
    let has_room = members[0]
        .work
        .most_items(&ir.values)
        .is_some_and(|most| most <= ir.stores[store].bytes / 4);
    (is_always_used && has_room && !any(|each| !each.view.is_scalar())).then_some(Register {
        store,
        words: 1,
        is_loaded: !starts_afresh,
        is_stored,
    })
}
