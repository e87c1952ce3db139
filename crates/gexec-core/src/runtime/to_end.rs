//! The methods of [`GPlan`] that submit one run in several command buffers.

use std::fmt;

use super::batches::Batches;
use super::walk::Pause;
use super::{GPlan, Report};
use crate::base::error::{Error, Result};
use crate::front::layout::GLayout;
use crate::region::GBufferRegion;

impl<R: GLayout> GPlan<R> {
    /// Does one run, blocks until it is over, and gives its report. The results, the report and
    /// the taint are exactly those of [`run`](Self::run).
    ///
    /// A long [`repeat_until`](crate::Graph::repeat_until) is submitted in batches, each queued
    /// before the last has reported, and its remaining iterations are left out once it has ended.
    /// So the run costs what its loops do, however high their maxima are. A plan without such a
    /// loop is one command buffer.
    ///
    /// A browser cannot block: use [`run_to_end_async`](Self::run_to_end_async) there.
    pub fn run_to_end(&mut self, region: &mut GBufferRegion) -> Result<Report> {
        Batches::run_blocking(&mut self.runner, region)
    }

    /// Like [`run_to_end`](Self::run_to_end), for any executor and for browsers.
    ///
    /// Dropping the future halfway is like dropping a [`SlicedRun`].
    pub async fn run_to_end_async(&mut self, region: &mut GBufferRegion) -> Result<Report> {
        Batches::run_async(&mut self.runner, region).await
    }

    /// Starts a run that is spread over several frames, and submits its first slice of at most
    /// `dispatches`. [`SlicedRun::advance`] submits the others.
    pub fn run_in_slices(
        &mut self,
        region: &mut GBufferRegion,
        dispatches: usize,
    ) -> Result<SlicedRun> {
        let batches = Batches::start(&mut self.runner, region, slice_of(dispatches)?)?;
        Ok(SlicedRun { plan: self.runner.serial(), batches: Ok(batches) })
    }
}

/// A run that does a bounded part of its work in each frame. It comes from
/// [`GPlan::run_in_slices`], and ends as [`GPlan::run_to_end`] does.
///
/// It has the uniforms, host-known lengths and loop limits of its start. Other work can go on
/// between its slices:
///
/// | Before the last slice | Outcome |
/// | --- | --- |
/// | Reading what the run writes | An error, because that is tainted until the end. [`read_truncated`](GBufferRegion::read_truncated) gives it as it is |
/// | Writing, resizing, replacing or freeing what the run uses, or accepting its taint | The run ends in an error |
/// | Running, growing or tapping its plan | The run ends in an error |
/// | Dropping it | The run stops |
///
/// If it does not come to its end, what it writes stays tainted, as after an overflow. gexec cannot
/// see the application's own commands, so those must not write what the run uses.
#[must_use = "the run stops unless it is advanced to its end"]
pub struct SlicedRun {
    /// The serial number of its plan.
    plan: u64,
    /// The run, or why it is over.
    batches: Result<Batches>,
}

impl SlicedRun {
    /// Submits the next slice of at most `dispatches`, and gives the report once the run is over.
    /// Call it once a frame with the plan that started it.
    ///
    /// It does not wait for the run: while two slices are on the GPU, it submits nothing.
    pub fn advance<R: GLayout>(
        &mut self,
        plan: &mut GPlan<R>,
        region: &mut GBufferRegion,
        dispatches: usize,
    ) -> Result<Option<Report>> {
        plan.runner.check_region(region)?;
        if plan.runner.serial() != self.plan {
            return Err(Error::invalid("`advance`", "the run is of another plan"));
        }
        let pause = slice_of(dispatches)?;
        let batches = self.batches.as_mut().map_err(|error| error.clone())?;
        let outcome = batches.advance(&plan.runner, region, pause);
        match &outcome {
            Ok(None) => {}
            Ok(Some(_)) => {
                self.batches = Err(Error::invalid("`advance`", "the run is over; start another"));
            }
            Err(error) => self.batches = Err(error.clone()),
        }
        outcome
    }
}

impl fmt::Debug for SlicedRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlicedRun").field("over", &self.batches.is_err()).finish_non_exhaustive()
    }
}

fn slice_of(dispatches: usize) -> Result<Pause> {
    match dispatches {
        0 => Err(Error::invalid("a slice", "it has room for no dispatch; allow at least 1")),
        _ => Ok(Pause::After(dispatches)),
    }
}
