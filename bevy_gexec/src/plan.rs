//! The component that an application spawns. It is only a recipe, from which the render world makes an
//! [`Instance`] for each device.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::Component;
use gexec::{
    CompileOptions, GBufferRegion, GExecution, GLayout, GPlan, IntoExecution, Readback, Result,
    wgpu,
};

use crate::Setup;
use crate::instance::{AnyInstance, Instance};
use crate::outbox::Delivery;

/// An execution that runs once in each frame, for as long as its entity has this component.
///
/// - It starts when its assets and shaders are ready and another thread has compiled it.
/// - Plans run in the order in which they were built, before the cameras draw.
/// - A buffer that overflows [grows](GPlan::grow_to_demand), unless it is one of Bevy's.
/// - Each run triggers a [`PlanResult<Report>`](crate::PlanResult) on the entity. Errors and overflows
///   go to the log, and trigger a [`PlanError`](crate::PlanError).
/// - It keeps its state, and does not run, while its entity is
///   [`Disabled`](bevy::ecs::entity_disabling::Disabled).
/// - If Bevy recovers from a lost device, it starts afresh on the new one.
#[derive(Component)]
pub struct Plan {
    /// Tells it from a plan that replaces it, and orders the runs.
    pub(crate) serial: u64,
    pub(crate) phase: Phase,
    pub(crate) instantiate: Box<dyn Fn() -> Box<dyn AnyInstance> + Send + Sync>,
}

/// When in a frame a plan runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    BeforeCameras,
    AfterCameras,
}

impl Plan {
    /// Runs `execution` on the layout that `setup` makes.
    ///
    /// `setup` is called again, with a new region, if it had to wait for an asset. So it should do no
    /// more than make the layout.
    pub fn new<E: IntoExecution<Params = ()>>(
        execution: E,
        setup: impl Fn(&mut Setup<'_>) -> Result<E::Layout> + Send + Sync + 'static,
    ) -> Self {
        Self::builder(execution, setup).build()
    }

    /// Like [`new`](Self::new), for a plan with readbacks or other settings.
    pub fn builder<E: IntoExecution<Params = ()>>(
        execution: E,
        setup: impl Fn(&mut Setup<'_>) -> Result<E::Layout> + Send + Sync + 'static,
    ) -> PlanBuilder<E::Layout, E::Output> {
        let recipe = Recipe {
            execution: execution.into_execution(),
            setup: Box::new(setup),
            options: CompileOptions::default(),
            after_compile: Vec::new(),
            reads: Vec::new(),
        };
        PlanBuilder { recipe, phase: Phase::BeforeCameras }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("phase", &self.phase).finish_non_exhaustive()
    }
}

type MakeLayout<L> = dyn Fn(&mut Setup<'_>) -> Result<L> + Send + Sync;
type AdjustPlan<L, R> = dyn Fn(&mut GPlan<R>, &mut GBufferRegion, &L) -> Result<()> + Send + Sync;
type EncodeRead<R> = dyn Fn(&GBufferRegion, &mut wgpu::CommandEncoder, R) -> Result<Readback<Delivery>>
    + Send
    + Sync;

/// All that the application has said about a plan with the layout `L` and the result `R`.
pub(crate) struct Recipe<L, R> {
    pub(crate) execution: GExecution<(), L, R>,
    pub(crate) setup: Box<MakeLayout<L>>,
    pub(crate) options: CompileOptions,
    pub(crate) after_compile: Vec<Box<AdjustPlan<L, R>>>,
    pub(crate) reads: Vec<Box<EncodeRead<R>>>,
}

/// Makes a [`Plan`] with the layout `L` and the result `R`.
#[must_use = "there is no plan until `build` is called"]
pub struct PlanBuilder<L, R> {
    recipe: Recipe<L, R>,
    phase: Phase,
}

impl<L: GLayout, R: GLayout> PlanBuilder<L, R> {
    /// Calls `read` with the execution's result after each run. What it reads back triggers a
    /// [`PlanResult<T>`](crate::PlanResult) on the plan's entity, some frames later.
    ///
    /// Use the region's `encode_read` methods. To tell two readbacks of one type apart,
    /// [`map`](Readback::map) them to types of your own.
    pub fn read<T, F>(mut self, read: F) -> Self
    where
        T: Send + Sync + 'static,
        F: Fn(&GBufferRegion, &mut wgpu::CommandEncoder, R) -> Result<Readback<T>>,
        F: Send + Sync + 'static,
    {
        self.recipe.reads.push(Box::new(move |region, encoder, result| {
            Ok(read(region, encoder, result)?.map(Delivery::of))
        }));
        self
    }

    /// Runs the plan after the cameras, so that it sees what they have drawn to images in this frame.
    pub fn after_cameras(mut self) -> Self {
        self.phase = Phase::AfterCameras;
        self
    }

    /// Compiles with these `options`.
    pub fn options(mut self, options: CompileOptions) -> Self {
        self.recipe.options = options;
        self
    }

    /// Calls `adjust` with the compiled plan, its region and its layout, before the first run. This is the
    /// place for [`prepare_for_growth`](GPlan::prepare_for_growth), [`reserve`](GPlan::reserve),
    /// [`set_checked`](GPlan::set_checked) and [`explain`](GPlan::explain). The frame waits for it.
    pub fn after_compile(
        mut self,
        adjust: impl Fn(&mut GPlan<R>, &mut GBufferRegion, &L) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.recipe.after_compile.push(Box::new(adjust));
        self
    }

    /// The component.
    pub fn build(self) -> Plan {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let recipe = Arc::new(self.recipe);
        Plan {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            phase: self.phase,
            instantiate: Box::new(move || Box::new(Instance::new(recipe.clone()))),
        }
    }
}

impl<L, R> fmt::Debug for PlanBuilder<L, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlanBuilder").field("phase", &self.phase).finish_non_exhaustive()
    }
}
