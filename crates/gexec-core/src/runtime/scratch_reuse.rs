//! Finds a plan's scratch buffers among those that it had before it was compiled again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wgpu::BufferUsages;

use crate::base::arena::Arena;
use crate::device::Gpu;
use crate::region::with_margin;
use crate::schedule::ScratchId;

/// Where one scratch buffer comes from.
#[derive(Clone)]
pub(super) enum Supply {
    Earlier(wgpu::Buffer),
    New { bytes: u64 },
}

/// A supply for each buffer of these `sizes` and `usages`. An `earlier` buffer serves if it is at most
/// twice as large as needed. A new one that replaces a slightly smaller one gets a margin.
pub(super) fn choose<'a>(
    gpu: &Gpu,
    sizes: &Arena<ScratchId, u64>,
    usages: &Arena<ScratchId, BufferUsages>,
    earlier: impl Iterator<Item = &'a wgpu::Buffer>,
) -> Arena<ScratchId, Supply> {
    let is_indirect = |usages: BufferUsages| usages.contains(BufferUsages::INDIRECT);
    let mut unused: BTreeMap<(bool, u64, usize), &wgpu::Buffer> = earlier
        .enumerate()
        .map(|(index, buffer)| ((is_indirect(buffer.usage()), buffer.size(), index), buffer))
        .collect();
    let mut take_smallest = |id: ScratchId, least: u64, most: u64| {
        let kind = is_indirect(usages[id]);
        let (&key, _) = unused.range((kind, least, 0)..=(kind, most, usize::MAX)).next()?;
        unused.remove(&key)
    };

    // The largest choose first, so that none takes a buffer that a larger one needs.
    let mut unserved = Vec::from_iter(sizes.ids());
    unserved.sort_by_key(|&id| Reverse(sizes[id]));
    let mut supplies: Arena<_, _> = sizes.values().map(|&bytes| Supply::New { bytes }).collect();
    unserved.retain(|&id| {
        let Some(buffer) = take_smallest(id, sizes[id], sizes[id].saturating_mul(2)) else {
            return true;
        };
        supplies[id] = Supply::Earlier(buffer.clone());
        false
    });
    for id in unserved {
        if let Some(replaced) = take_smallest(id, sizes[id] / 3 * 2, sizes[id]) {
            supplies[id] = Supply::New { bytes: with_margin(gpu, replaced, sizes[id]) };
        }
    }
    supplies
}
