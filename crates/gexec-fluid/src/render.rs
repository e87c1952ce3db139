//! The renderer.

use gexec::prelude::*;
use gexec::texel::{Rgba8Unorm, Rgba16Float};
use gexec::{ProgramBuilder, Result, wgpu};

use crate::look::LookData;
use crate::program::over_grid;
use crate::{Field, Fluid, Look, wgsl};

/// A fluid with what it takes to draw it: the layout of [`render`].
#[derive(Clone, Copy, Debug, GLayout)]
pub struct View {
    #[gexec(flatten)]
    fluid: Fluid,
    image: GTexture<Rgba8Unorm, 2>,
    look: GUniform<LookData>,
    matter: GTexture<Rgba16Float, 3>,
    radiance: GTexture<Rgba16Float, 3>,
    trilinear: GSampler,
}

impl View {
    /// A view that draws `fluid` into `image`: a texture of the region's, or the application's own
    /// [import](GBufferRegion::import_texture), which can be replaced by one of any size.
    pub fn new(
        region: &mut GBufferRegion,
        fluid: Fluid,
        image: GTexture<Rgba8Unorm, 2>,
        look: &Look,
    ) -> Result<Self> {
        let look = look.data(&fluid.grid())?;
        let volume = if is_flat(fluid) { [1; 3] } else { fluid.size() };
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        Ok(Self {
            fluid,
            image,
            matter: region.texture(volume)?,
            radiance: region.texture(volume)?,
            trilinear: region.sampler(&linear)?,
            look: region.uniform(look)?,
        })
    }

    /// The fluid that it draws.
    pub fn fluid(&self) -> Fluid {
        self.fluid
    }

    /// The texture that it draws into.
    pub fn image(&self) -> GTexture<Rgba8Unorm, 2> {
        self.image
    }

    /// Frees what the view made, and leaves the fluid and the image. [`GBufferRegion::free`] frees
    /// those too.
    pub fn free(self, region: &mut GBufferRegion) -> Result<()> {
        region.free(&(self.look, self.matter, self.radiance, self.trilinear))
    }

    /// Changes the field, the camera and the light for the runs that are encoded from now on.
    pub fn set(&self, region: &mut GBufferRegion, look: &Look) -> Result<()> {
        region.set(self.look, look.data(&self.fluid.grid())?)
    }
}

/// Draws a view by marching rays through it, and gives its image: opaque, and encoded as sRGB.
pub fn render() -> GExecution<(), View, GTexture<Rgba8Unorm, 2>> {
    GExecution::build(|graph, _, view: View| {
        let over_image = |name| {
            let program = GProgram::builder(name).over(|_, view: &View| view.image);
            with_scene(program.helpers(wgsl::GRID).workgroup_size([16, 8, 1]))
        };
        let over_cells = |name| with_scene(over_grid(name, view.fluid.size(), &[]));
        if is_flat(view.fluid) {
            graph.add(over_image("plane").each(wgsl::PLANE)?, view)?;
        } else {
            graph.add(over_cells("matter").each(wgsl::MATTER)?, view)?;
            graph.add(over_cells("light").helpers(wgsl::RAYS).each(wgsl::LIGHT)?, view)?;
            let march = over_image("march").helpers(wgsl::RAYS).helpers(wgsl::SURFACES);
            graph.add(march.each(wgsl::MARCH)?, view)?;
        }
        Ok(view.image)
    })
    .named("render")
}

fn is_flat(fluid: Fluid) -> bool {
    fluid.grid().dimensions() < 3
}

fn with_scene(program: ProgramBuilder<(), View>) -> ProgramBuilder<(), View> {
    let program = program.helpers(wgsl::VELOCITY).helpers(wgsl::APPEARANCE).helpers(wgsl::SCENE);
    Field::ALL.iter().fold(program, |program, &field| {
        program.constant(&format!("{field:?}").to_uppercase(), field as u32)
    })
}
