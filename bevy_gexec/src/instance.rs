//! One plan on one device.

use std::sync::Arc;

use bevy::prelude::{Entity, World};
use gexec::{GBufferRegion, GLayout, GPlan, Gpu, PendingPlan, Result, wgpu};

use crate::Setup;
use crate::imports::{GpuAssets, Imports};
use crate::outbox::Outbox;
use crate::plan::Recipe;
use crate::setup::Hooks;
use crate::shaders::ShaderStatus;

/// What an instance can see while Bevy extracts a frame.
#[derive(Clone, Copy)]
pub(crate) struct Extraction<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) main_world: &'a World,
    pub(crate) assets: GpuAssets<'a>,
    pub(crate) shaders: ShaderStatus,
}

/// An [`Instance`] of any layout and result.
pub(crate) trait AnyInstance: Send + Sync {
    /// Brings the plan of `entity` closer to running, and tells whether it is to run in this frame.
    ///
    /// All that submits to the queue belongs here or in [`encode`](Self::encode), and not on another
    /// thread: wgpu cannot configure a window's surface during a submission.
    fn extract(&mut self, frame: Extraction<'_>, entity: Entity, outbox: &mut Outbox) -> bool;

    /// Records a run and its readbacks. After an error, `encoder` must be dropped.
    fn encode(
        &mut self,
        assets: GpuAssets<'_>,
        encoder: &mut wgpu::CommandEncoder,
        outbox: &mut Outbox,
    ) -> Result<()>;
}

pub(crate) struct Instance<L, R> {
    recipe: Arc<Recipe<L, R>>,
    imports: Imports,
    /// The version of the shaders at the last attempt to start, if there was one.
    attempted_shaders: Option<u64>,
    state: State<L, R>,
}

enum State<L, R> {
    /// It is new, lacks an asset or has failed to compile. It tries again when its inputs change.
    Waiting,
    Compiling(Box<(Storage, L, PendingPlan<R>)>),
    Running(Box<(Storage, GPlan<R>)>),
}

/// What a setup has made, besides the layout.
struct Storage {
    region: GBufferRegion,
    hooks: Hooks,
}

impl<L: GLayout, R: GLayout> Instance<L, R> {
    pub(crate) fn new(recipe: Arc<Recipe<L, R>>) -> Self {
        let imports = Imports::default();
        Self { recipe, imports, attempted_shaders: None, state: State::Waiting }
    }

    /// Goes on to the next state if it can. After an error it is waiting.
    fn advance(&mut self, frame: Extraction<'_>) -> Result<()> {
        self.state = match std::mem::replace(&mut self.state, State::Waiting) {
            State::Waiting if self.is_worth_starting(frame) => self.start(frame)?,
            State::Waiting => return self.imports.check_prospects(frame.main_world),
            State::Compiling(compiling) if compiling.2.is_ready() => {
                let (mut storage, layout, pending) = *compiling;
                let mut plan = pending.finish(&mut storage.region)?;
                for adjust in &self.recipe.after_compile {
                    adjust(&mut plan, &mut storage.region, &layout)?;
                }
                State::Running(Box::new((storage, plan)))
            }
            unchanged => unchanged,
        };
        Ok(())
    }

    fn is_worth_starting(&self, frame: Extraction<'_>) -> bool {
        let has_new_shaders = self.attempted_shaders != Some(frame.shaders.version);
        !frame.shaders.is_loading && (has_new_shaders || self.imports.have_changed(frame.assets))
    }

    fn start(&mut self, frame: Extraction<'_>) -> Result<State<L, R>> {
        self.attempted_shaders = Some(frame.shaders.version);
        self.imports = Imports::default();
        let (mut region, mut hooks) = (GBufferRegion::new(frame.gpu), Hooks::default());
        let mut setup = Setup {
            region: &mut region,
            imports: &mut self.imports,
            hooks: &mut hooks,
            assets: frame.assets,
        };
        let Recipe { execution, setup: make_layout, options, .. } = &*self.recipe;
        let layout = match make_layout(&mut setup) {
            Err(_) if self.imports.lack_the_last() => return Ok(State::Waiting),
            outcome => outcome?,
        };
        let pending = execution.start_compile(&region, &(), layout.clone(), options)?;
        Ok(State::Compiling(Box::new((Storage { region, hooks }, layout, pending))))
    }
}

impl<L: GLayout, R: GLayout> AnyInstance for Instance<L, R> {
    fn extract(&mut self, frame: Extraction<'_>, entity: Entity, outbox: &mut Outbox) -> bool {
        outbox.check(self.advance(frame));
        let State::Running(running) = &mut self.state else { return false };
        let (Storage { region, hooks }, plan) = &mut **running;
        // The plan can go on after either of these fails, with its last good shaders and capacities.
        if outbox.check(plan.reload(region)) == Some(true) {
            outbox.note_reload();
        }
        outbox.check(plan.grow_to_demand(region));
        outbox.check(hooks.call(frame.main_world, entity, region)) == Some(true)
    }

    fn encode(
        &mut self,
        assets: GpuAssets<'_>,
        encoder: &mut wgpu::CommandEncoder,
        outbox: &mut Outbox,
    ) -> Result<()> {
        let State::Running(running) = &mut self.state else { return Ok(()) };
        let (Storage { region, .. }, plan) = &mut **running;
        self.imports.follow(region, assets)?;
        outbox.await_run(plan.encode(region, encoder)?);
        for read in &self.recipe.reads {
            if let Some(readback) = outbox.check(read(region, encoder, plan.output())) {
                outbox.await_result(readback);
            }
        }
        Ok(())
    }
}
