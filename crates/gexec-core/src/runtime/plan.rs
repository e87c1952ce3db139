use std::fmt;

use super::runner::Runner;
use super::{PlanStats, Readback, Report, Run};
use crate::element::GStruct;
use crate::error::Result;
use crate::graph::Graph;
use crate::handle::GBuffer;
use crate::inspect::{Explanation, Profile};
use crate::layout::{GLayout, Visitor};
use crate::region::GBufferRegion;

/// A compiled [execution](crate::GExecution) with the result `R`. It owns its scratch buffers and
/// bind groups, and runs any number of times.
///
/// Uniforms, contents, lengths, imports and capacities can all change between runs. While only
/// the first three do, a run creates no buffer, bind group or pipeline, except a bind group for
/// each new length of which a whole shader takes the `arrayLength`.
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
    /// It blocks only if the GPU is far behind, until earlier work has ended: if 64 runs of this
    /// plan are still in flight, or up to a thousand passes of all plans together.
    pub fn run(&mut self, region: &mut GBufferRegion) -> Result<Run> {
        self.runner.run(region)
    }

    /// Records one run into `encoder`, with the uniforms and host-known lengths as they are now.
    /// Dropping the encoder is harmless.
    ///
    /// Metal limits what can be recorded and not submitted. There, unsubmitted encoders hold some
    /// 700 to 1,000 runs in all, and one more is an [`Error::Limit`](crate::Error::Limit).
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
    /// Without `TIMESTAMP_QUERY_INSIDE_PASSES`, each dispatch of this run gets a pass of its own,
    /// and every 256 of them are a submission of their own.
    pub fn profile(&mut self, region: &mut GBufferRegion) -> Result<Readback<Profile>> {
        self.runner.profile(region)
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
        self.runner.tap(region, name)
    }

    /// Removes a [`tap`](Self::tap), and frees it.
    pub fn untap<T: GStruct>(&mut self, region: &mut GBufferRegion, tap: GBuffer<T>) -> Result<()> {
        self.runner.untap(region, tap.id)
    }

    /// Turns checked mode on or off, and compiles the plan again. A correct plan gives the same
    /// results in it, more slowly.
    ///
    /// - [`uninit`](Graph::uninit) transients, and those that a program promises to
    ///   [overwrite](crate::ProgramBuilder::overwrites), first hold `0x7fffdead` in every word,
    ///   which is a NaN.
    /// - An index past the end of a buffer in an `each` program makes the run, and the reading of
    ///   what it spoiled, an [`Error::OutOfRange`](crate::Error::OutOfRange).
    pub fn set_checked(&mut self, region: &mut GBufferRegion, is_checked: bool) -> Result<()> {
        self.runner.set_checked(region, is_checked)
    }

    /// In checked mode, each `node.field` of an `each` program whose indices are not all checked:
    /// the node has no binding to spare for reporting, or it takes a pointer to the whole buffer,
    /// or it uses the field's name for something else too.
    pub fn unchecked(&self) -> Vec<String> {
        self.runner.unchecked()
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
