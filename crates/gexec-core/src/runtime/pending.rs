//! Plans that another thread is building.

use std::fmt;

use super::background::Background;
use super::source::PlanSource;
use super::{Compiled, GPlan};
use crate::base::error::{Error, Result};
use crate::front::layout::GLayout;
use crate::region::GBufferRegion;

/// A plan on its way, from [`GExecution::start_compile`](crate::GExecution::start_compile). Test
/// [`is_ready`](Self::is_ready) once a frame or await [`ready`](Self::ready), and then
/// [`finish`](Self::finish) it.
///
/// Dropping it waits for its thread, because a process must not end while a driver is compiling.
#[must_use = "there is no plan until `finish` is called"]
pub struct PendingPlan<R> {
    region: u64,
    source: PlanSource<R>,
    output: R,
    build: Background<Result<Compiled>>,
}

impl<R: GLayout> PendingPlan<R> {
    pub(super) fn start(region: &GBufferRegion, source: PlanSource<R>) -> Result<Self> {
        let (traced, output) = source.trace(region)?;
        let build = Background::start(region.gpu().can_compile_on_other_threads(), move || {
            traced.build(None)
        });
        Ok(Self { region: region.id(), source, output, build })
    }

    /// Whether the other thread has ended, with a plan or with an error.
    pub fn is_ready(&self) -> bool {
        self.build.is_done()
    }

    /// Waits, on any executor, until it [is ready](Self::is_ready).
    pub async fn ready(&mut self) {
        std::future::poll_fn(|context| self.build.poll_done(context)).await;
    }

    /// Blocks until it is ready, and gives the plan for `region` as it is now.
    ///
    /// If a capacity that the plan uses has changed meanwhile, the graph is built again on this
    /// thread, as it would be [between runs](GPlan). That reuses the pipelines that still fit.
    pub fn finish(self, region: &mut GBufferRegion) -> Result<GPlan<R>> {
        let Self { region: own_region, source, mut output, build } = self;
        if region.id() != own_region {
            return Err(Error::ForeignHandle { what: "the pending plan".to_owned() });
        }
        let mut compiled = build.take()?;
        region.sweep();
        if !compiled.signature.fits(region) {
            let (traced, new_output) = source.trace(region)?;
            (compiled, output) = (traced.build(Some(&compiled))?, new_output);
        }
        GPlan::install(region, source, compiled, output)
    }
}

impl<R> fmt::Debug for PendingPlan<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingPlan")
            .field("is_ready", &self.build.is_done())
            .finish_non_exhaustive()
    }
}
