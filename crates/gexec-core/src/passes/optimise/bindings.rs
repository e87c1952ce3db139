//! Whether stages can share one module: its bindings must have one type each, and fit the device.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::group::{Context, Group};
use super::member::{Member, Use, View};
use crate::ir::{Effect, Ir, Part, Sections, StoreId, Via};
use crate::schedule::ResourceId;
use crate::shader::{BindingCounts, Obstacle};
use crate::trace::run::ITEM_LIMIT;

/// The words of workgroup memory that a linked entry point may need for itself, with their padding:
/// to test a gate before a barrier, and to count subgroups in a browser.
const OWN_WORKGROUP_BYTES: u64 = 32;

pub(super) const TOO_LONG: Obstacle = "one shader of both would be too long";

/// The uses of one resource through bindings.
#[derive(Default)]
struct Bound<'a> {
    /// The stores of the resource.
    stores: Vec<StoreId>,
    /// Each view, and whether it needs a binding of just that type.
    views: Vec<(&'a View, bool)>,
    reads: bool,
    writes: bool,
    is_exclusive: bool,
    /// A member declares it read-only and takes a pointer into it, whose type says so.
    must_be_read_only: bool,
    /// It has a second binding, for four items at once.
    is_wide: bool,
}

impl<'a> Bound<'a> {
    fn add(&mut self, store: StoreId, view: &'a View, is_fixed: bool) {
        if !self.stores.contains(&store) {
            self.stores.push(store);
        }
        if !self.views.contains(&(view, is_fixed)) {
            self.views.push((view, is_fixed));
        }
    }

    fn add_use(&mut self, each: &'a Use) {
        self.add(each.store, &each.view, each.is_exclusive && each.view != View::Words);
        self.reads |= each.reads;
        self.writes |= each.writes;
        self.is_exclusive |= each.is_exclusive;
        self.must_be_read_only |= !each.is_exclusive && !each.is_plain;
    }

    /// A writable resource has one binding, whose type must suit all its users. Those of scalars
    /// can convert, apart from a program that writes.
    fn can_be_bound(&self, ir: &Ir) -> bool {
        let is_one_range =
            self.stores.iter().all(|&store| ir.is_same_memory(store, self.stores[0]));
        let (first, _) = self.views[0];
        let is_word = |(view, _): &(&View, bool)| view.is_scalar() || view.is_atomic();
        let has_one_type = self.views.iter().all(|(view, _)| *view == first);
        let can_convert = self.views.iter().all(is_word)
            && self.views.iter().filter(|(_, is_fixed)| *is_fixed).count() <= 1;
        !self.is_exclusive
            || (is_one_range && !self.must_be_read_only && (has_one_type || can_convert))
    }

    /// The stores that get a binding each.
    fn distinct_stores(&self) -> &[StoreId] {
        if self.is_exclusive { &self.stores[..1] } else { &self.stores }
    }

    fn counts(&self) -> BindingCounts {
        let uniforms = self.views.iter().filter(|(view, _)| **view == View::FirstWord).count();
        let (storage, uniform) = match self.is_exclusive {
            true => (1, 0),
            false => (self.views.len() - uniforms, uniforms),
        };
        let stores = self.distinct_stores().len() as u32;
        BindingCounts {
            storage: stores * (storage as u32 + u32::from(self.is_wide)),
            uniform: stores * uniform as u32,
        }
    }
}

/// All that a linked module binds.
pub(super) struct Bindings<'a> {
    resources: IndexMap<ResourceId, Bound<'a>, foldhash::fast::RandomState>,
    members: Vec<&'a Member>,
    is_serial: bool,
    has_host: bool,
}

impl<'a> Bindings<'a> {
    /// If `is_wide`, the registers are loaded and stored four at a time.
    pub(super) fn of(groups: impl IntoIterator<Item = &'a Group>, is_wide: bool) -> Self {
        let mut this = Self {
            resources: IndexMap::default(),
            members: Vec::new(),
            is_serial: false,
            has_host: false,
        };
        for group in groups {
            this.members.extend(group.members.iter().map(|member| &**member));
            for each in group.uses() {
                let register = group.register(each.store);
                if register.is_some_and(|register| register.is_private()) {
                    continue;
                }
                let bound = this.resources.entry(each.resource).or_default();
                let Some(register) = register else {
                    bound.add_use(each);
                    continue;
                };
                bound.add(each.store, &View::Words, false);
                bound.reads |= register.is_loaded;
                bound.writes |= register.is_stored;
                bound.is_exclusive |= register.is_stored;
                bound.is_wide |= is_wide;
            }
        }
        this
    }

    /// For the stages of one workgroup.
    pub(super) fn of_serial(stages: impl IntoIterator<Item = &'a Group>) -> Self {
        Self { is_serial: true, ..Self::of(stages, false) }
    }

    /// Adds a `host`, apart from the stores that are `hooked`.
    pub(super) fn with_host(mut self, host: &'a Member, hooked: &[StoreId]) -> Self {
        self.members.push(host);
        self.has_host = true;
        for each in host.uses.iter().filter(|each| !hooked.contains(&each.store)) {
            let bound = self.resources.entry(each.resource).or_default();
            bound.add_use(each);
            bound.is_wide |= matches!(each.view, View::Items { .. }) && each.view.is_scalar();
        }
        self
    }

    pub(super) fn check(&self, context: &Context<'_>) -> Result<(), Obstacle> {
        if !self.resources.values().all(|bound| bound.can_be_bound(context.ir)) {
            return Err("they bind one buffer with different types");
        }
        if !self.can_take_large_buffers(context) {
            return Err(
                "a buffer is too large for one binding, and they cannot share its sections",
            );
        }
        let uniforms: HashSet<_> =
            self.members.iter().flat_map(|member| &member.uniforms).collect();
        // One more uniform holds the words of all members.
        let mut counts = BindingCounts { storage: 0, uniform: uniforms.len() as u32 + 1 };
        self.resources.values().for_each(|bound| counts += bound.counts());
        if !context.target.can_fuse(counts) {
            return Err("together they need more bindings than the device has");
        }
        let bytes: u64 = self.members.iter().map(|member| member.workgroup_bytes).sum();
        let allowed = context.target.limits.max_compute_workgroup_storage_size;
        let counts_subgroups = context.target.is_browser && context.target.has_subgroups();
        let own_bytes = if self.is_serial || counts_subgroups { OWN_WORKGROUP_BYTES } else { 0 };
        if bytes + own_bytes > allowed.into() {
            return Err("together they need more workgroup memory than the device has");
        }
        let size: usize = self.members.iter().map(|member| member.size).sum();
        let thresholds = context.thresholds;
        if self.members.len() > thresholds.most_members || size > thresholds.most_tokens {
            return Err(TOO_LONG);
        }
        Ok(())
    }

    /// Only the entry point for one stage over a list of items can run over sections.
    fn can_take_large_buffers(&self, &Context { ir, target, .. }: &Context<'_>) -> bool {
        let bound = || self.resources.values().flat_map(|bound| &bound.stores);
        if bound().all(|&store| target.can_bind_whole(&ir.stores[store])) {
            return true;
        }
        let (first, ops) = (self.members[0], self.members.iter().map(|member| &ir.ops[member.op]));
        let is_bound = |store| bound().any(|&bound| bound == store);
        let has_indices = first.work.most_items(&ir.values) <= Some(ITEM_LIMIT.allowed);
        match Sections::shared_by(ir, target, &Vec::from_iter(ops), is_bound) {
            Ok(None) => true,
            Ok(Some(_)) => !self.is_serial && !self.has_host && first.rank == 1 && has_indices,
            Err(_) => false,
        }
    }

    /// The effects of the linked op.
    pub(super) fn effects(&self) -> Vec<Effect> {
        let of_resource = |bound: &'_ Bound<'_>| {
            let Bound { reads, writes, is_exclusive, .. } = *bound;
            let effect = move |store| Effect {
                reads,
                writes,
                is_exclusive,
                ..Effect::read(store, Via::Members, Part::All)
            };
            bound.distinct_stores().to_vec().into_iter().map(effect)
        };
        self.resources.values().flat_map(of_resource).collect()
    }
}
