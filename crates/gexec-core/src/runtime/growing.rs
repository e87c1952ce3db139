//! The methods of [`GPlan`] that change capacities, or prepare for that.

use super::{GPlan, Report, ahead, growth};
use crate::base::error::Result;
use crate::front::layout::{GLayout, Visitor};
use crate::region::GBufferRegion;

impl<R: GLayout> GPlan<R> {
    /// Gives each buffer that overflowed in `report` the capacity that it needed, and tells
    /// whether there was one. A capacity that rises at least doubles, as far as the device allows.
    ///
    /// Nothing is rolled back, so restore any state that the run changed. A stage after the first
    /// overflow saw too few items and may overflow in turn, so repeat until this gives `false`.
    /// After an error, every capacity is as it was.
    pub fn grow(&mut self, region: &mut GBufferRegion, report: &Report) -> Result<bool> {
        growth::grow(&mut self.runner, region, report)
    }

    /// Like [`grow`](Self::grow), for the overflows of all earlier runs whose reports have arrived. It
    /// waits for none, and tells whether a capacity rose. A buffer that cannot grow, such as an import,
    /// is an error, but the others grow all the same.
    ///
    /// A buffer of the region moves at once, so call this at the start of a frame, before any encoder
    /// writes that buffer. Reports arrive when the queue is submitted to or the device is polled.
    pub fn grow_to_demand(&mut self, region: &mut GBufferRegion) -> Result<bool> {
        self.runner.check_region(region)?;
        growth::grow_to_demand(&mut self.runner, region)
    }

    /// Raises the capacity of a [counted transient](crate::Size::counted) to at least `capacity`
    /// items, so that it need not overflow first. After an error, it is as it was.
    ///
    /// `name` is what an [overflow](crate::Overflow::buffer) calls it, such as `cull/push.visible`.
    /// The error for a wrong name lists the right ones.
    ///
    /// A transient keeps its room by its place among the counted ones of its [group](crate::Graph::named).
    /// If their number changes with a size, as with one for each mip level, give those a group of their own.
    pub fn reserve(
        &mut self,
        region: &mut GBufferRegion,
        name: &str,
        capacity: usize,
    ) -> Result<()> {
        growth::reserve(&mut self.runner, region, name, capacity)
    }

    /// Makes every pipeline that the plan could need later, so that no change of size compiles one. It
    /// blocks for a few times as long as the first compile did, and allocates no room for those sizes.
    ///
    /// It covers the buffers and textures in `growing`, and each buffer that can overflow: a buffer up to
    /// the size of one storage binding, and a texture up to the device's limits. Imports and textures may
    /// also get smaller. To find the pipelines, it calls the execution's closures many times, with other
    /// [capacities](crate::Graph::capacity).
    ///
    /// A texture with all of its mip levels is taken to have them at every size, and one with a single
    /// level to keep that. So a placeholder of one texel does not prepare the plan for further levels.
    ///
    /// If several buffers reach a combination of sizes whose fused pipeline was not made, the nodes run
    /// apart until the next change of size, and [`explain`](Self::explain) says so. The pipelines last
    /// until [`Gpu::trim`](crate::Gpu::trim).
    pub fn prepare_for_growth(
        &mut self,
        region: &mut GBufferRegion,
        growing: &impl GLayout,
    ) -> Result<()> {
        ahead::prepare(&mut self.runner, region, &Visitor::of(growing).handles)
    }

    /// Takes the counted transients that have grown or were reserved back to the capacities
    /// that their execution gives them. The next run frees the rest, and any room that the
    /// result no longer needs. An encoder may be dropped, so [`encode`](Self::encode) frees the
    /// result's room only once the GPU has finished a run of the shrunk plan.
    ///
    /// For a buffer of the region, see [`GBufferRegion::shrink_to`].
    pub fn shrink(&mut self, region: &mut GBufferRegion) -> Result<()> {
        self.runner.check_region(region)?;
        self.runner.shrink();
        Ok(())
    }
}
