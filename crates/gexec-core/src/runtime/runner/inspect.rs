//! What a runner does for those who look inside its plan.

use super::Runner;
use crate::element::GStruct;
use crate::error::{Error, Result};
use crate::handle::{GBuffer, HandleId};
use crate::inspect::{Explanation, Profile, Tap, Timer};
use crate::plan::MOST_PASSES;
use crate::region::GBufferRegion;
use crate::runtime::Readback;
use crate::runtime::budget::Passes;
use crate::runtime::follow_up::FollowUp;

impl Runner {
    pub(crate) fn explain(&self) -> Explanation {
        Explanation::new(&self.compiled.lowered, &self.compiled.schedule, self.stats())
    }

    pub(crate) fn profile(&mut self, region: &mut GBufferRegion) -> Result<Readback<Profile>> {
        self.check_region(region)?;
        self.follow(region)?;
        let mut timer = Timer::new(region, &self.compiled, &self.numbers)?;
        let gpu = &region.gpu().clone();
        // On Metal, timestamps can resolve to zero unless the work that wrote them has finished.
        let mut resolving = gpu.encoder("gexec timestamps");
        let stamps = timer.download(gpu, &mut resolving)?;

        let mut encoder = gpu.encoder("gexec profile");
        let signal = self.record(region, &mut encoder, Passes::AsScheduled, Some(&mut timer))?;
        for full in timer.take_full_encoders() {
            gpu.budget().submit(gpu, "profiling a plan", full, MOST_PASSES)?;
        }
        let run = self.submit(region, encoder, timer.passes_in_encoder(), signal.clone())?;
        let follow_up = FollowUp::new(signal, resolving, stamps.signals());
        Ok(run.followed_by(follow_up, move || timer.finish(&stamps)))
    }

    pub(crate) fn tap<T: GStruct>(
        &mut self,
        region: &mut GBufferRegion,
        name: &str,
    ) -> Result<GBuffer<T>> {
        self.check_region(region)?;
        self.follow(region)?;
        let id = HandleId::new(region.id());
        self.options.taps.push(Tap::find::<T>(&self.compiled.lowered, name, id)?);
        self.exports.add_tap(id);
        self.follow_options(region).inspect_err(|_| self.remove_tap(id))?;
        Ok(GBuffer::new(id))
    }

    pub(crate) fn untap(&mut self, region: &mut GBufferRegion, id: HandleId) -> Result<()> {
        self.check_region(region)?;
        if self.options.taps.iter().all(|tap| tap.id != id) {
            return Err(Error::invalid("`untap`", "the buffer is not a tap of this plan"));
        }
        self.remove_tap(id);
        self.follow_options(region)
    }

    pub(crate) fn set_checked(&mut self, region: &mut GBufferRegion, is_on: bool) -> Result<()> {
        self.check_region(region)?;
        if std::mem::replace(&mut self.options.is_checked, is_on) == is_on {
            return Ok(());
        }
        self.follow_options(region).inspect_err(|_| self.options.is_checked = !is_on)
    }

    pub(crate) fn unchecked(&self) -> Vec<String> {
        self.compiled.lowered.unchecked.iter().cloned().collect()
    }

    fn remove_tap(&mut self, id: HandleId) {
        self.options.taps.retain(|tap| tap.id != id);
        self.exports.remove_tap(id);
    }

    /// After a failure, the next run lowers the plan with whatever the options are by then.
    pub(super) fn follow_options(&mut self, region: &mut GBufferRegion) -> Result<()> {
        self.must_lower = true;
        self.follow(region).inspect_err(|_| self.must_lower = true)
    }
}
