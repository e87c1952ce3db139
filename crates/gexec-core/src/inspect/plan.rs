//! The methods of [`GPlan`] that look inside it.

use super::{Explanation, Profile, tap};
use crate::base::element::GStruct;
use crate::base::error::{Error, Result};
use crate::base::handle::texel::Format;
use crate::base::handle::{GBuffer, GTexture, HandleId};
use crate::device::Readback;
use crate::front::layout::GLayout;
use crate::region::GBufferRegion;
use crate::runtime::GPlan;

impl<R: GLayout> GPlan<R> {
    /// What the plan does and why: its nodes and their order, what was culled or fused, and how
    /// its transients share memory.
    pub fn explain(&self) -> Explanation {
        Explanation::new(self.runner.compiled(), self.stats())
    }

    /// Submits one run, as [`run`](Self::run) does, with GPU timestamps round its dispatches.
    /// The device needs the feature `TIMESTAMP_QUERY`.
    ///
    /// Without `TIMESTAMP_QUERY_INSIDE_PASSES`, each dispatch of this run gets a pass of its own,
    /// and every 256 of them are a submission of their own.
    pub fn profile(&mut self, region: &mut GBufferRegion) -> Result<Readback<Profile>> {
        let measured = self.runner.run_timed(region)?;
        let lowered = self.runner.compiled().lowered.clone();
        Ok(measured.map(move |measured| Profile::new(&lowered.ir.labels, measured)))
    }

    /// A buffer that holds, after each later run, what a node's buffer held just after that node.
    /// The plan is compiled again with a copy there, and gives the same results.
    ///
    /// | `name` | The buffer |
    /// | --- | --- |
    /// | `step/blur` | the one that this node writes |
    /// | `step/blur.input` | that of its field `input` |
    /// | `repeat/blur[2].input` | the same in iteration 2, counted from 0 through all loops round it |
    ///
    /// In a loop it is otherwise the last iteration that ran. The tap of a node that did not run
    /// is empty. [`explain`](Self::explain) gives the names, and so does the error for a wrong one.
    pub fn tap<T: GStruct>(
        &mut self,
        region: &mut GBufferRegion,
        name: &str,
    ) -> Result<GBuffer<T>> {
        self.runner.check_region(region)?;
        self.runner.catch_up(region)?;
        let id = HandleId::new(region.id());
        let tap = tap::of_buffer::<T>(&self.runner.compiled().lowered.ir, name, id)?;
        self.runner.change_settings(region, |settings| settings.options.taps.push(tap))?;
        Ok(GBuffer::new(id))
    }

    /// Like [`tap`](Self::tap), for a texture. It has the levels and layers that the node binds, and
    /// is zero after a run in which the node did not run. It is made as by
    /// [`copy_texture`](crate::Graph::copy_texture).
    pub fn tap_texture<F: Format, const D: usize>(
        &mut self,
        region: &mut GBufferRegion,
        name: &str,
    ) -> Result<GTexture<F, D>> {
        self.runner.check_region(region)?;
        self.runner.catch_up(region)?;
        let texture = GTexture::new(HandleId::new(region.id()));
        let tap = tap::of_texture(&self.runner.compiled().lowered.ir, name, texture.untyped())?;
        self.runner.change_settings(region, |settings| settings.options.taps.push(tap))?;
        Ok(texture)
    }

    /// Removes a [`tap`](Self::tap), and frees it.
    pub fn untap<T: GStruct>(&mut self, region: &mut GBufferRegion, tap: GBuffer<T>) -> Result<()> {
        self.remove_tap(region, tap.id, "buffer")
    }

    /// Removes a [tap of a texture](Self::tap_texture), and frees it.
    pub fn untap_texture<F: Format, const D: usize>(
        &mut self,
        region: &mut GBufferRegion,
        tap: GTexture<F, D>,
    ) -> Result<()> {
        self.remove_tap(region, tap.id, "texture")
    }

    fn remove_tap(&mut self, region: &mut GBufferRegion, id: HandleId, kind: &str) -> Result<()> {
        self.runner.check_region(region)?;
        if self.runner.settings().options.taps.iter().all(|other| other.id != id) {
            return Err(Error::invalid("`untap`", format!("the {kind} is not a tap of this plan")));
        }
        self.runner.change_settings_for_next_run(|settings| {
            settings.options.taps.retain(|other| other.id != id);
        });
        self.runner.catch_up(region)
    }

    /// Turns checked mode on or off, and compiles the plan again. A correct plan gives the same
    /// results in it, more slowly.
    ///
    /// - [`uninit`](crate::Graph::uninit) transients, and those that a program promises to
    ///   [overwrite](crate::ProgramBuilder::overwrites), first hold `0x7fffdead` in every word,
    ///   which is a NaN.
    /// - An index past the end of a buffer in an `each` program makes the run, and the reading of
    ///   what it tainted, an [`Error::OutOfRange`](crate::Error::OutOfRange).
    pub fn set_checked(&mut self, region: &mut GBufferRegion, is_checked: bool) -> Result<()> {
        self.runner.check_region(region)?;
        if self.runner.settings().options.is_checked == is_checked {
            return Ok(());
        }
        self.runner.change_settings(region, |settings| settings.options.is_checked = is_checked)
    }

    /// In checked mode, each `node.field` of an `each` program whose indices are not all checked:
    /// the node has no binding to spare for reporting, or it takes a pointer to the whole buffer,
    /// or it uses the field's name for something else too.
    pub fn unchecked(&self) -> Vec<String> {
        self.runner.compiled().lowered.ir.unchecked.iter().cloned().collect()
    }
}
