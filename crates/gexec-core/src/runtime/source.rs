//! All that a plan needs to compile itself again, and the first two phases of compiling.
//!
//! *Tracing* calls the application's closures, on its thread and with its region. *Building* needs
//! neither, and makes the pipelines and the scratch buffers. A `Runner` then *installs* the result.

use super::Compiled;
use super::compiled::make_pipelines;
use crate::base::error::Result;
use crate::codegen::{Lowered, Refusal};
use crate::device::Gpu;
use crate::files::FileVersions;
use crate::front::graph::{Graph, GrownBytes, Signature, finish};
use crate::front::layout::{GLayout, Visitor};
use crate::ir::{Ir, Target};
use crate::passes::{Options, run_passes};
use crate::region::{AssumedSizes, GBufferRegion};

/// Why `explain` says that a prepared plan is not optimised.
const UNPREPARED_SIZES: &str = "a combination of sizes whose fused pipelines were not made ahead; \
    `prepare_for_growth` again to make them";

/// Adds the execution to a graph, and gives its result.
type TraceExecution<R> = Box<dyn Fn(&mut Graph<'_>) -> Result<R> + Send + Sync>;

/// What the application can change about a plan, besides its region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(super) grown: GrownBytes,
    pub(super) files: FileVersions,
    pub(super) grows_by_itself: bool,
    /// Its pipelines have been made ahead, and it would rather not fuse than compile another.
    pub(super) is_prepared: bool,
    /// Empty for a plan that is to run.
    pub(super) assumed: AssumedSizes,
}

/// The source of a plan with the result `R`. A running plan needs only the handles of its result.
pub(super) struct PlanSource<R = Visitor> {
    pub(super) trace: TraceExecution<R>,
    pub(super) settings: Settings,
}

/// What an execution gives: a layout, or only its handles.
pub(super) trait PlanResult {
    /// The handles, with their names.
    fn handles(&self) -> Visitor;
}

impl<R: GLayout> PlanResult for R {
    fn handles(&self) -> Visitor {
        Visitor::with_names(self)
    }
}

impl PlanResult for Visitor {
    fn handles(&self) -> Visitor {
        let mut copy = Visitor::of(&());
        (copy.handles, copy.names) = (self.handles.clone(), self.names.clone());
        copy
    }
}

impl<R: GLayout> PlanSource<R> {
    /// Traces for `region` as it is now, and gives the execution's result too.
    pub(super) fn trace(&self, region: &GBufferRegion) -> Result<(Traced, R)> {
        self.trace_with(region, &self.settings)
    }

    /// Compiles for `region`, and gives the execution's result too.
    pub(super) fn compile_first(&self, region: &mut GBufferRegion) -> Result<(Compiled, R)> {
        self.within_limits(region, |region| {
            let (traced, output) = self.trace(region)?;
            Ok((traced.build(None)?, output))
        })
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
    /// Compiles for `region` as it is now, with those of the `earlier` buffers that fit.
    pub(super) fn compile(
        &self,
        region: &GBufferRegion,
        earlier: Option<&Compiled>,
    ) -> Result<Compiled> {
        let trace = |settings: &Settings| self.trace_with(region, settings).map(|it| it.0);
        let (gpu, traced) = (region.gpu(), trace(&self.settings)?);
        if !self.settings.is_prepared {
            return traced.build(earlier);
        }
        let is_cached = |lowered: &Lowered| {
            let mut variants = lowered.nodes.values().flat_map(|node| &node.variant);
            variants.all(|variant| gpu.pipelines().has(variant))
        };
        let (fused, signature) = traced.lower()?;
        if !is_cached(&fused) {
            let mut settings = self.settings.clone();
            settings.options.skips_fusion = true;
            let (mut apart, _) = trace(&settings)?.lower()?;
            if is_cached(&apart) {
                apart.ir.optimised.failure = Some(UNPREPARED_SIZES.to_owned());
                return Compiled::new(gpu, apart, signature, earlier);
            }
        }
        Compiled::new(gpu, with_pipelines(gpu, &region.target(), fused)?, signature, earlier)
    }

    /// Like [`compile`](Self::compile), but takes spare room from the buffers of `region` if it must.
    pub(super) fn compile_within_limits(
        &self,
        region: &mut GBufferRegion,
        earlier: Option<&Compiled>,
    ) -> Result<Compiled> {
        self.within_limits(region, |region| self.compile(region, earlier))
    }

    /// The dispatches that the plan would have with other `settings`. It makes nothing on the device.
    pub(super) fn lower(&self, region: &GBufferRegion, settings: &Settings) -> Result<Lowered> {
        Ok(self.trace_with(region, settings)?.0.lower()?.0)
    }
}

impl<R: PlanResult> PlanSource<R> {
    fn trace_with(&self, region: &GBufferRegion, settings: &Settings) -> Result<(Traced, R)> {
        let mut graph = Graph::new(region, &settings.grown, &settings.assumed, &settings.files);
        let output = (self.trace)(&mut graph)?;
        Ok((Traced::new(region, graph, output.handles(), settings)?, output))
    }

    /// Calls `compile`. If that fails, and would not without the spare room that geometric growth has
    /// given to the plan's buffers, they give that room up and it is called again.
    fn within_limits<T>(
        &self,
        region: &mut GBufferRegion,
        compile: impl Fn(&GBufferRegion) -> Result<T>,
    ) -> Result<T> {
        let error = match compile(region) {
            Ok(compiled) => return Ok(compiled),
            Err(error) => error,
        };
        let exact =
            Settings { assumed: region.sizes_without_spare_room(), ..self.settings.clone() };
        if exact.assumed.is_empty() {
            return Err(error);
        }
        let trial = self.trace_with(region, &exact).and_then(|(traced, _)| {
            let (lowered, signature) = traced.lower()?;
            make_pipelines(region.gpu(), &lowered).map(|()| signature)
        });
        let Ok(signature) = trial else { return Err(error) };
        for id in signature.handles().filter(|&id| exact.assumed.has_buffer(id)) {
            region.give_up_spare_room(id)?;
        }
        compile(region)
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
        let (gpu, mut target) = (region.gpu().clone(), region.target());
        target.keeps_reads_apart |= settings.options.thresholds.keeps_reads_apart;
        Ok(Self { gpu, target, options: settings.options.clone(), ir, signature })
    }

    /// Shares those of the `earlier` buffers that fit.
    pub(super) fn build(self, earlier: Option<&Compiled>) -> Result<Compiled> {
        let (gpu, target) = (self.gpu.clone(), self.target.clone());
        let (lowered, signature) = self.lower()?;
        Compiled::new(&gpu, with_pipelines(&gpu, &target, lowered)?, signature, earlier)
    }

    /// Runs the passes and `codegen`.
    fn lower(self) -> Result<(Lowered, Signature)> {
        let Self { gpu, target, options, mut ir, signature } = self;
        run_passes(&mut ir, &target, &options)?;
        let lowered = match Lowered::new(ir, &target) {
            Ok(lowered) => lowered,
            Err(refusal) if refusal.ir.has_linked_ops() => take_apart(&gpu, &target, *refusal)?,
            Err(refusal) => return Err(refusal.error),
        };
        Ok((lowered, signature))
    }
}

/// Gives `lowered`, or its members apart if the device does not take its linked ops.
fn with_pipelines(gpu: &Gpu, target: &Target, lowered: Lowered) -> Result<Lowered> {
    if !lowered.ir.has_linked_ops() {
        return Ok(lowered);
    }
    match make_pipelines(gpu, &lowered) {
        Ok(()) => Ok(lowered),
        Err(error) => take_apart(gpu, target, Refusal { error, ir: lowered.ir }),
    }
}

/// Takes the linked ops of a refused plan apart again. An error then speaks of the node that causes
/// it. If there is none, the optimiser has a bug.
fn take_apart(gpu: &Gpu, target: &Target, refusal: Refusal) -> Result<Lowered> {
    let Refusal { error, mut ir } = refusal;
    ir.unlink(error.to_string());
    let lowered = Lowered::new(ir, target).map_err(|refusal| refusal.error)?;
    make_pipelines(gpu, &lowered)?;
    debug_assert!(false, "the nodes work apart, but not fused: {error}");
    Ok(lowered)
}
