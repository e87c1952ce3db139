use std::fmt;

use super::runner::Runner;
use super::{PlanStats, Readback, Report, Run};
use crate::error::Result;
use crate::graph::Graph;
use crate::inspect::{Explanation, Profile};
use crate::layout::{GLayout, Visitor};
use crate::region::GBufferRegion;

/// A compiled [execution](crate::GExecution) with the result `R`. It owns its scratch buffers and
/// bind groups, and runs any number of times.
///
/// Uniforms, contents, lengths, imports and capacities can all change between runs. While only
/// the first three do, a run creates no buffer, bind group or pipeline.
pub struct GPlan<R> {
    output: R,
    runner: Runner,
}

impl<R: GLayout> GPlan<R> {
    pub(crate) fn new(
        region: &mut GBufferRegion,
        lower: impl Fn(&mut Graph<'_>) -> Result<R> + Send + Sync + 'static,
    ) -> Result<Self> {
        let options = Default::default();
        let mut graph = Graph::new(region, &options);
        let output = lower(&mut graph)?;
        let lowered = graph.finish(Visitor::with_names(&output))?;
        let lower_again =
            Box::new(move |graph: &mut Graph<'_>| Ok(Visitor::with_names(&lower(graph)?)));
        Ok(Self { output, runner: Runner::new(region, lowered, options, lower_again)? })
    }

    /// The execution's result. The buffers that the graph made for it can be read and used by
    /// other plans for as long as this plan lives.
    pub fn output(&self) -> R {
        self.output.clone()
    }

    /// Submits one run as one command buffer.
    ///
    /// It blocks only if 64 earlier runs of this plan are still in flight, until one has ended.
    pub fn run(&mut self, region: &mut GBufferRegion) -> Result<Run> {
        self.runner.run(region)
    }

    /// Records one run into `encoder`, with the uniforms and host-known lengths as they are now.
    /// Dropping the encoder is harmless.
    pub fn encode(
        &mut self,
        region: &mut GBufferRegion,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Run> {
        self.runner.encode(region, encoder)
    }

    /// Gives each buffer that overflowed in `report` the capacity that it needed, and tells
    /// whether there was one.
    ///
    /// Nothing is rolled back, so restore any state that the run changed. A stage after the first
    /// overflow saw too few items and may overflow in turn, so repeat until this gives `false`.
    pub fn grow(&mut self, region: &mut GBufferRegion, report: &Report) -> Result<bool> {
        self.runner.grow(region, report)
    }

    /// Lowers the maximum of a [`repeat_until`](Graph::repeat_until) for the runs from now on,
    /// so that the iterations past it cost nothing. It can rise again to the compiled maximum.
    ///
    /// `name` is [the loop's](crate::LoopReport::name), or that of the group round it.
    pub fn limit_loop(&mut self, name: &str, max: u32) -> Result<()> {
        self.runner.limit_loop(name, max)
    }

    /// What the plan does and why: its nodes and their order, what was culled or fused, and how
    /// its transients share memory.
    pub fn explain(&self) -> Explanation {
        self.runner.explain()
    }

    /// Submits one run, as [`run`](Self::run) does, with GPU timestamps round its dispatches.
    /// The device needs the feature `TIMESTAMP_QUERY`.
    ///
    /// Without `TIMESTAMP_QUERY_INSIDE_PASSES`, each dispatch of this run gets a pass of its own.
    pub fn profile(&mut self, region: &mut GBufferRegion) -> Result<Readback<Profile>> {
        self.runner.profile(region)
    }

    /// The size of the plan, and what it has created.
    pub fn stats(&self) -> PlanStats {
        self.runner.stats()
    }
}

impl<R> fmt::Debug for GPlan<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GPlan").field("stats", &self.runner.stats()).finish_non_exhaustive()
    }
}
