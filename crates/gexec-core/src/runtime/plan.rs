//! Compiled executions.

use std::fmt;

use super::runner::Runner;
use super::source::PlanSource;
use super::{CompileOptions, Compiled, PendingPlan, PlanStats, Run};
use crate::base::error::Result;
use crate::front::execution::{GExecution, Params};
use crate::front::graph::Graph;
use crate::front::layout::{GLayout, Visitor};
use crate::region::GBufferRegion;

/// A compiled [execution](crate::GExecution) with the result `R`. It owns its scratch buffers and
/// bind groups, and runs any number of times.
///
/// Uniforms, contents, lengths, imports and capacities can all change between runs. While only
/// the first three do, a run creates no buffer, bind group or pipeline, except a bind group for
/// each new length of which a whole shader takes the `arrayLength`.
pub struct GPlan<R> {
    output: R,
    pub(crate) runner: Runner,
}

impl<P: Params, L: GLayout, R: GLayout> GExecution<P, L, R> {
    /// Checks and plans the execution for `layout`, and makes its pipelines and scratch buffers.
    ///
    /// The pipelines that the [`Gpu`](crate::Gpu) has not cached are made on several threads. To go on
    /// meanwhile, see [`start_compile`](Self::start_compile).
    pub fn compile(&self, region: &mut GBufferRegion, params: &P, layout: L) -> Result<GPlan<R>> {
        self.compile_with(region, params, layout, &CompileOptions::default())
    }

    /// Like [`compile`](Self::compile), with other options than the default.
    pub fn compile_with(
        &self,
        region: &mut GBufferRegion,
        params: &P,
        layout: L,
        options: &CompileOptions,
    ) -> Result<GPlan<R>> {
        let source = self.source(params, layout, options);
        let (compiled, output) = source.compile_first(region)?;
        GPlan::install(region, source, compiled, output)
    }

    /// Starts to compile, and leaves the slow part to another thread.
    ///
    /// This call runs the execution's closures, and gives the errors that they meet. The region stays
    /// free for any use until the plan is [finished](PendingPlan::finish). In a browser and on
    /// OpenGL, all the work is done within this call.
    pub fn start_compile(
        &self,
        region: &GBufferRegion,
        params: &P,
        layout: L,
        options: &CompileOptions,
    ) -> Result<PendingPlan<R>> {
        PendingPlan::start(region, self.source(params, layout, options))
    }

    fn source(&self, params: &P, layout: L, options: &CompileOptions) -> PlanSource<R> {
        let (execution, params) = (self.clone(), params.clone());
        let trace = move |graph: &mut Graph<'_>| {
            graph.tracer.name_inputs(Visitor::with_names(&layout));
            execution.trace(graph, params.clone(), layout.clone())
        };
        PlanSource { trace: Box::new(trace), settings: options.settings() }
    }
}

impl<R: GLayout> GPlan<R> {
    /// Binds `compiled`, which must have been traced for `region` as it is, and has given `output`.
    pub(super) fn install(
        region: &mut GBufferRegion,
        source: PlanSource<R>,
        compiled: Compiled,
        output: R,
    ) -> Result<Self> {
        let plan = Self { output, runner: Runner::new(region, source.without_type(), compiled)? };
        plan.warnings().iter().for_each(|warning| log::warn!("{warning}"));
        Ok(plan)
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
    /// The host-known lengths of the result change at once. Dropping the encoder is harmless, and
    /// changes them back.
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

    /// Lowers the maximum of a [`repeat_until`](Graph::repeat_until) for the runs from now on,
    /// so that the iterations past it cost nothing. It can rise again to the compiled maximum.
    ///
    /// `name` is [the loop's](crate::LoopReport::name), or that of the group round it.
    pub fn limit_loop(&mut self, name: &str, max: u32) -> Result<()> {
        self.runner.limit_loop(name, max)
    }

    /// What compiles and is probably wrong: plain arithmetic, such as `a + b`, on a whole `u64`, `i64`
    /// or `f64`. Each warning names the node, quotes the line and gives
    /// [the cure](crate::ProgramBuilder#64-bit-and-random-numbers).
    ///
    /// They are also in [`explain`](Self::explain), and go to the `log` crate when the plan is made.
    pub fn warnings(&self) -> Vec<String> {
        self.runner.compiled().lowered.ir.warnings()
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
