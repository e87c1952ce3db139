//! The images and shader buffers that one plan uses.
//!
//! Bevy makes a new wgpu resource when an asset changes its size, format or usages. So each import
//! remembers the resource that it has, and compares that with Bevy's in each frame.

use bevy::asset::{LoadState, RenderAssetUsages, UntypedHandle};
use bevy::prelude::{AssetServer, Assets, Handle, Image, World};
use bevy::render::render_asset::RenderAssets;
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::texture::GpuImage;
use gexec::texel::Format;
use gexec::{Error, GBuffer, GBufferRegion, GStruct, GTexture, Result, wgpu};

/// The assets that Bevy has on the GPU.
#[derive(Clone, Copy)]
pub(crate) struct GpuAssets<'a> {
    pub(crate) buffers: &'a RenderAssets<GpuShaderBuffer>,
    pub(crate) images: &'a RenderAssets<GpuImage>,
}

/// An asset, and its resource if that is on the GPU.
#[derive(Clone, PartialEq)]
enum Seen {
    Buffer(Handle<ShaderBuffer>, Option<wgpu::Buffer>),
    Image(Handle<Image>, Option<wgpu::Texture>),
}

impl Seen {
    fn buffer(assets: GpuAssets<'_>, handle: &Handle<ShaderBuffer>) -> Self {
        Self::Buffer(handle.clone(), assets.buffers.get(handle).map(|it| (*it.buffer).clone()))
    }

    fn image(assets: GpuAssets<'_>, handle: &Handle<Image>) -> Self {
        Self::Image(handle.clone(), assets.images.get(handle).map(|it| (*it.texture).clone()))
    }

    /// The same asset, as it is now.
    fn again(&self, assets: GpuAssets<'_>) -> Self {
        match self {
            Self::Buffer(handle, _) => Self::buffer(assets, handle),
            Self::Image(handle, _) => Self::image(assets, handle),
        }
    }

    fn is_absent(&self) -> bool {
        matches!(self, Self::Buffer(_, None) | Self::Image(_, None))
    }

    fn handle(&self) -> UntypedHandle {
        match self {
            Self::Buffer(handle, _) => handle.clone().untyped(),
            Self::Image(handle, _) => handle.clone().untyped(),
        }
    }

    /// An error that names the asset.
    fn error(&self, problem: impl ToString) -> Error {
        let (kind, size) = match self {
            Self::Buffer(_, raw) => {
                ("shader buffer", raw.as_ref().map(|raw| format!("{} bytes", raw.size())))
            }
            Self::Image(_, raw) => {
                ("image", raw.as_ref().map(|raw| format!("{} by {}", raw.width(), raw.height())))
            }
        };
        let what = match (self.handle().path(), size) {
            (Some(path), _) => format!("the {kind} `{path}`"),
            (None, Some(size)) => format!("the {kind} of {size}"),
            (None, None) => format!("one {kind} of the plan"),
        };
        Error::invalid(what, problem.to_string())
    }

    fn absence(&self) -> Error {
        self.error("it is not on the GPU")
    }

    /// An error if the main `world` shows that waiting will not bring it to the GPU.
    fn check_prospects(&self, world: &World) -> Result<()> {
        let load_state = world.resource::<AssetServer>().load_state(self.handle().id());
        if let LoadState::Failed(error) = load_state {
            return Err(self.error(format!("it failed to load: {error}")));
        }
        let usage = match self {
            Self::Buffer(handle, _) => {
                world.resource::<Assets<ShaderBuffer>>().get(handle).map(|it| it.asset_usage)
            }
            Self::Image(handle, _) => {
                world.resource::<Assets<Image>>().get(handle).map(|it| it.asset_usage)
            }
        };
        if usage.is_some_and(|usage| !usage.contains(RenderAssetUsages::RENDER_WORLD)) {
            return Err(
                self.error("it stays on the CPU; give it `RenderAssetUsages::RENDER_WORLD`")
            );
        }
        Ok(())
    }
}

/// Points a handle at the resource of an asset that is on the GPU.
type Reimport = dyn Fn(&mut GBufferRegion, &Seen) -> Result<()> + Send + Sync;

struct Import {
    seen: Seen,
    /// `None` if importing it failed.
    reimport: Option<Box<Reimport>>,
}

/// Each asset that a plan's setup has asked for, whether it got it or not.
#[derive(Default)]
pub(crate) struct Imports(Vec<Import>);

impl Imports {
    pub(crate) fn add_buffer<T: GStruct>(
        &mut self,
        region: &mut GBufferRegion,
        assets: GpuAssets<'_>,
        asset: &Handle<ShaderBuffer>,
    ) -> Result<GBuffer<T>> {
        fn raw(seen: &Seen) -> Result<&wgpu::Buffer> {
            if let Seen::Buffer(_, Some(raw)) = seen { Ok(raw) } else { Err(seen.absence()) }
        }
        let Import { seen, reimport } = self.add(Seen::buffer(assets, asset));
        let handle = region.import(raw(seen)?, ..).map_err(|error| seen.error(error))?;
        *reimport = Some(Box::new(move |region, seen| {
            region.reimport(handle, raw(seen)?, ..).map_err(|error| seen.error(error))
        }));
        Ok(handle)
    }

    pub(crate) fn add_image<F: Format, const D: usize>(
        &mut self,
        region: &mut GBufferRegion,
        assets: GpuAssets<'_>,
        asset: &Handle<Image>,
    ) -> Result<GTexture<F, D>> {
        fn raw(seen: &Seen) -> Result<&wgpu::Texture> {
            if let Seen::Image(_, Some(raw)) = seen { Ok(raw) } else { Err(seen.absence()) }
        }
        let Import { seen, reimport } = self.add(Seen::image(assets, asset));
        let handle = region.import_texture_levels(raw(seen)?).map_err(|error| seen.error(error))?;
        *reimport = Some(Box::new(move |region, seen| {
            region.reimport_texture(handle, raw(seen)?).map_err(|error| seen.error(error))
        }));
        Ok(handle)
    }

    fn add(&mut self, seen: Seen) -> &mut Import {
        self.0.push(Import { seen, reimport: None });
        self.0.last_mut().expect("one was just pushed")
    }

    /// Whether an asset has come, gone or got another resource since it was last seen.
    pub(crate) fn have_changed(&self, assets: GpuAssets<'_>) -> bool {
        self.0.iter().any(|import| import.seen.again(assets) != import.seen)
    }

    /// Whether the last one that was asked for is not on the GPU.
    pub(crate) fn lack_the_last(&self) -> bool {
        self.0.last().is_some_and(|import| import.seen.is_absent())
    }

    /// An error if the main `world` shows that an absent asset will not come.
    pub(crate) fn check_prospects(&self, world: &World) -> Result<()> {
        let mut absent = self.0.iter().filter(|import| import.seen.is_absent());
        absent.try_for_each(|import| import.seen.check_prospects(world))
    }

    /// Points the handles at the resources that the assets have now.
    pub(crate) fn follow(
        &mut self,
        region: &mut GBufferRegion,
        assets: GpuAssets<'_>,
    ) -> Result<()> {
        for Import { seen, reimport } in &mut self.0 {
            let now = seen.again(assets);
            if let Some(reimport) = reimport.as_ref().filter(|_| now != *seen) {
                reimport(region, &now)?;
                *seen = now;
            }
        }
        Ok(())
    }
}
