//! All that a plan needs to compile itself again, and the first two phases of compiling.
//!
//! *Tracing* calls the application's closures, on its thread and with its region. *Building* needs
//! neither, and makes the pipelines and the scratch buffers. A `Runner` then *installs* the result.

use super::Compiled;
use crate::base::error::Result;
use crate::codegen::Lowered;
use crate::device::Gpu;
use crate::front::graph::{Graph, GrownBytes, Signature, finish};
use crate::front::layout::{GLayout, Visitor};
use crate::ir::{Ir, Target};
use crate::passes::{Options, run_passes};
use crate::region::GBufferRegion;

/// Adds the execution to a graph, and gives its result.
type TraceExecution<R> = Box<dyn Fn(&mut Graph<'_>) -> Result<R> + Send + Sync>;

/// What the application can change about a plan, besides its region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(super) grown: GrownBytes,
}

/// The source of a plan with the result `R`. A running plan needs only the handles of its result.
pub(super) struct PlanSource<R = Visitor> {
    pub(super) trace: TraceExecution<R>,
    pub(super) settings: Settings,
}

impl<R: GLayout> PlanSource<R> {
    /// Traces for `region` as it is now, and gives the execution's result too.
    pub(super) fn trace(&self, region: &GBufferRegion) -> Result<(Traced, R)> {
        let mut graph = Graph::new(region, &self.settings.grown);
        let output = (self.trace)(&mut graph)?;
        Ok((Traced::new(region, graph, Visitor::with_names(&output), &self.settings)?, output))
    }

    pub(super) fn without_type(self) -> PlanSource {
        let Self { trace, settings } = self;
        PlanSource {
            trace: Box::new(move |graph| Ok(Visitor::with_names(&trace(graph)?))),
            settings,
        }
    }
}

impl PlanSource {
    /// Compiles for `region` as it is now, with those of the `earlier` scratch buffers that fit.
    pub(super) fn compile(&self, region: &GBufferRegion, earlier: &Compiled) -> Result<Compiled> {
        let mut graph = Graph::new(region, &self.settings.grown);
        let result = (self.trace)(&mut graph)?;
        Traced::new(region, graph, result, &self.settings)?.build(Some(earlier))
    }
}

/// A traced execution, with all that building it needs.
pub(super) struct Traced {
    gpu: Gpu,
    target: Target,
    options: Options,
    ir: Ir,
    signature: Signature,
}

impl Traced {
    fn new(
        region: &GBufferRegion,
        graph: Graph<'_>,
        result: Visitor,
        settings: &Settings,
    ) -> Result<Self> {
        let (ir, signature) = finish(graph.tracer, result)?;
        let (gpu, target) = (region.gpu().clone(), region.target());
        Ok(Self { gpu, target, options: settings.options.clone(), ir, signature })
    }

    /// Shares those of the `earlier` scratch buffers that fit.
    pub(super) fn build(self, earlier: Option<&Compiled>) -> Result<Compiled> {
        let Self { gpu, target, options, mut ir, signature } = self;
        run_passes(&mut ir, &target, &options)?;
        Compiled::new(&gpu, Lowered::new(ir, &target)?, signature, earlier)
    }
}
