//! All that a plan needs to compile itself again.

use super::Compiled;
use crate::base::error::Result;
use crate::codegen::Lowered;
use crate::front::graph::{Graph, GrownBytes, finish};
use crate::front::layout::Visitor;
use crate::passes::{Options, run_passes};
use crate::region::GBufferRegion;

type TraceExecution = Box<dyn Fn(&mut Graph<'_>) -> Result<Visitor> + Send + Sync>;

/// What the application can change about a plan, besides its region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(super) grown: GrownBytes,
}

pub(super) struct PlanSource {
    /// Adds the execution to a graph, and gives its result.
    pub(super) trace: TraceExecution,
    pub(super) settings: Settings,
}

impl PlanSource {
    /// Compiles for `region` as it is now, with those of the `earlier` scratch buffers that fit.
    pub(super) fn compile(&self, region: &GBufferRegion, earlier: &Compiled) -> Result<Compiled> {
        compile(region, &self.settings, &self.trace, Some(earlier))
    }
}

pub(super) fn compile(
    region: &GBufferRegion,
    settings: &Settings,
    trace: impl FnOnce(&mut Graph<'_>) -> Result<Visitor>,
    earlier: Option<&Compiled>,
) -> Result<Compiled> {
    let mut graph = Graph::new(region, &settings.grown);
    let result = trace(&mut graph)?;
    let ((mut ir, signature), target) = (finish(graph.tracer, result)?, region.target());
    run_passes(&mut ir, &target, &settings.options)?;
    Compiled::new(region.gpu(), Lowered::new(ir, &target)?, signature, earlier)
}
