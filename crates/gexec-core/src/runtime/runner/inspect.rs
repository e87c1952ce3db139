//! What a runner does for those who look inside its plan.

use super::Runner;
use crate::error::Result;
use crate::inspect::{Explanation, Profile, Timer};
use crate::region::GBufferRegion;
use crate::runtime::Readback;

impl Runner {
    pub(crate) fn explain(&self) -> Explanation {
        Explanation::new(&self.compiled.lowered, &self.compiled.schedule, self.stats())
    }

    pub(crate) fn profile(&mut self, region: &mut GBufferRegion) -> Result<Readback<Profile>> {
        self.check_region(region)?;
        self.follow(region)?;
        let mut timer = Timer::new(region, &self.compiled, &self.numbers)?;
        let mut encoder = region.gpu().encoder("gexec profile");
        let run = self.record(region, &mut encoder, Some(&mut timer))?;
        let stamps = timer.download(region.gpu(), &mut encoder)?;
        let run = self.submit(region, encoder, run)?;
        Ok(run.followed_by(stamps.signals(), move || timer.finish(&stamps)))
    }
}
