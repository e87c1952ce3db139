//! What a plan's closure makes its layout from.

use std::any::type_name;
use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy::prelude::{Component, Entity, Handle, Image, World};
use bevy::render::storage::ShaderBuffer;
use gexec::texel::Format;
use gexec::{Error, GBuffer, GBufferRegion, GStruct, GTexture, GUniform, Result};

use crate::imports::{GpuAssets, Imports};

/// The plan's own [region](GBufferRegion), to which this dereferences, and its ties to the application.
///
/// While an asset is not on the GPU yet, asking for it gives an error. Pass that on with `?`: the plan then
/// waits for the asset, and nothing is logged.
pub struct Setup<'a> {
    pub(crate) region: &'a mut GBufferRegion,
    pub(crate) imports: &'a mut Imports,
    pub(crate) hooks: &'a mut Hooks,
    pub(crate) assets: GpuAssets<'a>,
}

impl Setup<'_> {
    /// A handle for the memory of Bevy's `buffer`. It follows the asset when that is resized or replaced.
    pub fn shader_buffer<T: GStruct>(
        &mut self,
        buffer: &Handle<ShaderBuffer>,
    ) -> Result<GBuffer<T>> {
        self.imports.add_buffer(self.region, self.assets, buffer)
    }

    /// A handle for all mip levels of Bevy's `image`. It follows the asset when that is resized or
    /// replaced. For programs to store to it, it needs the usage `STORAGE_BINDING`.
    pub fn image<F: Format, const D: usize>(
        &mut self,
        image: &Handle<Image>,
    ) -> Result<GTexture<F, D>> {
        self.imports.add_image(self.region, self.assets, image)
    }

    /// A uniform that has, in each run, the value of the component `T` of the plan's entity.
    pub fn component<T: Component + GStruct>(&mut self) -> Result<GUniform<T>> {
        let uniform = self.region.uniform(T::zeroed())?;
        self.hooks.updates.push(Box::new(move |world, entity, region| {
            let missing = || {
                let what = format!("the uniform `{}`", type_name::<T>());
                Error::invalid(what, "the plan's entity has no such component; insert one")
            };
            region.set(uniform, *world.get::<T>(entity).ok_or_else(missing)?)
        }));
        Ok(uniform)
    }

    /// Calls `update` before each run, with the main world as it is at the end of that frame. It can set
    /// uniforms from resources, write buffers or accept taint. If it fails, the run is left out.
    pub fn before_each_run(
        &mut self,
        mut update: impl FnMut(&World, &mut GBufferRegion) -> Result<()> + Send + Sync + 'static,
    ) {
        self.hooks.updates.push(Box::new(move |world, _, region| update(world, region)));
    }

    /// Leaves out the runs of the frames in which `condition` is false for the main world. It is first
    /// asked when the plan has been compiled, so one that is true once gives exactly one run.
    pub fn run_if(&mut self, condition: impl FnMut(&World) -> bool + Send + Sync + 'static) {
        self.hooks.conditions.push(Box::new(condition));
    }
}

impl Deref for Setup<'_> {
    type Target = GBufferRegion;

    fn deref(&self) -> &GBufferRegion {
        self.region
    }
}

impl DerefMut for Setup<'_> {
    fn deref_mut(&mut self) -> &mut GBufferRegion {
        self.region
    }
}

impl fmt::Debug for Setup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup").finish_non_exhaustive()
    }
}

type Condition = dyn FnMut(&World) -> bool + Send + Sync;
type Update = dyn FnMut(&World, Entity, &mut GBufferRegion) -> Result<()> + Send + Sync;

/// What a plan takes from the main world in each frame.
#[derive(Default)]
pub(crate) struct Hooks {
    conditions: Vec<Box<Condition>>,
    updates: Vec<Box<Update>>,
}

impl Hooks {
    /// Tells whether the plan of `entity` is to run in this frame, and if so, updates its region.
    pub(crate) fn call(
        &mut self,
        world: &World,
        entity: Entity,
        region: &mut GBufferRegion,
    ) -> Result<bool> {
        if !self.conditions.iter_mut().all(|condition| condition(world)) {
            return Ok(false);
        }
        self.updates.iter_mut().try_for_each(|update| update(world, entity, region))?;
        Ok(true)
    }
}
