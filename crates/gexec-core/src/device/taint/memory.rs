//! The marks of each wgpu resource, which all handles to it share, in all regions of a `Gpu`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use super::watch::Watchers;
use super::{GrowthClock, Marks, Watch};
use crate::base::sync::lock;

/// A resource as wgpu tracks it. Two imports of one buffer have the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RawResource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
}

/// The marks of one resource. It holds no wgpu object, so an event keeps no GPU memory alive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Taint(Arc<TaintState>);

#[derive(Debug, Default)]
struct TaintState {
    marks: Mutex<Marks>,
    /// The events that may add marks, and are still to be applied.
    pending: AtomicUsize,
    growth: GrowthClock,
    watchers: Mutex<Watchers>,
}

/// Counts as an event that may add marks to a [`Taint`], until it is dropped.
#[derive(Debug)]
pub(crate) struct Pending(Taint);

impl Taint {
    /// The marks after all events that have been applied. Only an event may change them.
    pub(crate) fn marks(&self) -> MutexGuard<'_, Marks> {
        lock(&self.0.marks)
    }

    /// When a handle last left this resource for a larger range.
    pub(crate) fn growth(&self) -> &GrowthClock {
        &self.0.growth
    }

    /// Whether work that is submitted now may find marks.
    pub(crate) fn may_have_marks(&self) -> bool {
        // An event adds its marks before it stops being pending, so the order here matters.
        self.0.pending.load(Ordering::SeqCst) > 0 || !self.marks().is_empty()
    }

    pub(crate) fn is_of_same_resource(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Lets `watch` hear of the writes to `bytes` for as long as it exists. Only an event may call it.
    pub(crate) fn watch(&self, bytes: Range<u64>, watch: &Watch) {
        lock(&self.0.watchers).add(bytes, watch);
    }

    /// Whether there is a watch on it, other than the writer's `own`.
    pub(crate) fn is_watched(&self, own: Option<&Watch>) -> bool {
        lock(&self.0.watchers).others(own).next().is_some()
    }

    /// Tells the watches on `bytes` of a write, but for the writer's `own`. Only an event may call it.
    pub(crate) fn note_write(&self, bytes: &Range<u64>, own: Option<&Watch>) {
        lock(&self.0.watchers).note_write(bytes, own);
    }

    pub(crate) fn expect_marks(&self) -> Pending {
        self.0.pending.fetch_add(1, Ordering::SeqCst);
        Pending(self.clone())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.0.0.pending.fetch_sub(1, Ordering::SeqCst);
    }
}

type Registry = Mutex<HashMap<RawResource, Weak<Registration>>>;

/// The resources that some handle refers to.
#[derive(Debug, Default)]
pub(crate) struct Memories(Arc<Registry>);

/// A resource with its taint, which is remembered while any clone of this exists.
#[derive(Clone, Debug)]
pub(crate) struct Memory(Arc<Registration>);

#[derive(Debug)]
struct Registration {
    resource: RawResource,
    taint: Taint,
    registry: Weak<Registry>,
}

impl Memories {
    pub(crate) fn of(&self, resource: RawResource) -> Memory {
        let mut registry = lock(&self.0);
        let entry = registry.entry(resource.clone()).or_default();
        Memory(entry.upgrade().unwrap_or_else(|| {
            let (taint, registry) = (Taint::default(), Arc::downgrade(&self.0));
            #[cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync))]
            let registration = Arc::new(Registration { resource, taint, registry });
            *entry = Arc::downgrade(&registration);
            registration
        }))
    }
}

impl Memory {
    pub(crate) fn resource(&self) -> &RawResource {
        &self.0.resource
    }

    pub(crate) fn taint(&self) -> &Taint {
        &self.0.taint
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let Some(registry) = self.registry.upgrade() else { return };
        let mut registry = lock(&registry);
        // Another thread may have registered the resource again by now.
        if registry.get(&self.resource).is_some_and(|entry| entry.strong_count() == 0) {
            registry.remove(&self.resource);
        }
    }
}
