//! The snapshots that are still up to date, so that each count is copied only once between writes.

use crate::base::FastMap;
use crate::ir::{GpuCount, StoreId};
use crate::schedule::ResourceId;

/// For each resource, the snapshots of counts in it that were taken since it was last written.
#[derive(Debug, Default)]
pub(super) struct Snapshots(FastMap<ResourceId, Vec<(GpuCount, StoreId)>>);

impl Snapshots {
    pub(super) fn find(&self, count: GpuCount, resource: ResourceId) -> Option<StoreId> {
        let taken = self.0.get(&resource)?.iter().find(|(known, _)| *known == count);
        taken.map(|&(_, snapshot)| snapshot)
    }

    pub(super) fn insert(&mut self, count: GpuCount, resource: ResourceId, snapshot: StoreId) {
        let taken = self.0.entry(resource).or_default();
        taken.retain(|(known, _)| *known != count);
        taken.push((count, snapshot));
    }

    pub(super) fn note_write(&mut self, resource: ResourceId) {
        if !self.0.is_empty() {
            self.0.remove(&resource);
        }
    }
}
