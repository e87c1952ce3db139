//! One frame: a depth pass, a depth pyramid, culling, an indirect draw, auto-exposure and bloom.

use gexec::prelude::*;
use gexec::pyramid::Reduction;
use gexec::texel::{R32Float, Rgba8Unorm};
use gexec::{Result, TextureShape, wgpu};

use crate::city::{Building, Camera};
use crate::passes::{Draw, Passes, VERTICES_OF_A_BUILDING};
use crate::post;

/// The word of the draw arguments that holds the number of buildings.
pub(crate) const INSTANCE_COUNT: usize = 1;

/// All that a frame takes. Everything else is a transient, and follows the size of `picture`.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct Scene {
    buildings: GBuffer<Building>,
    pub(crate) camera: GUniform<Camera>,
    linear: GSampler,
    pub(crate) picture: GTexture<Rgba8Unorm, 2>,
}

impl Scene {
    pub(crate) fn new(
        region: &mut GBufferRegion,
        buildings: &[Building],
        camera: Camera,
        size: [u32; 2],
    ) -> Result<Self> {
        let buildings = region.upload(buildings)?;
        // Without culling, they are drawn straight from this buffer.
        region.add_usages(buildings, wgpu::BufferUsages::VERTEX)?;
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let linear = wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() };
        let (camera, linear) = (region.uniform(camera)?, region.sampler(&linear)?);
        Ok(Self { buildings, camera, linear, picture: region.texture(size)? })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Culling {
    On,
    Off,
}

/// Draws the scene into its picture, and gives the arguments of that draw.
pub(crate) fn frame(gpu: &Gpu) -> Result<GExecution<Culling, Scene, GBuffer<u32>>> {
    let (passes, develop) = (Passes::new(gpu), post::develop()?);
    Ok(GExecution::build(move |graph, &culling, scene: Scene| {
        let shape = graph.texture_shape(scene.picture)?;
        let visible = match culling {
            Culling::On => graph.named("cull", |graph| cull(graph, &passes, scene, shape))?,
            Culling::Off => scene.buildings,
        };
        let draw = draw_of(graph, scene, visible, shape)?;
        let light = graph.transient_texture(post::with_bloom_levels(shape))?;
        passes.add_colour_pass(graph, draw, light.level(0))?;
        graph.add(&develop, post::Film { light, linear: scene.linear, picture: scene.picture })?;
        Ok(draw.arguments)
    }))
}

/// The buildings that the large and near ones may leave visible.
fn cull(
    graph: &mut Graph<'_>,
    passes: &Passes,
    scene: Scene,
    shape: TextureShape<2>,
) -> Result<GBuffer<Building>> {
    let test = |expression| {
        Expression::new(expression)
            .uniform("camera", scene.camera)
            .helpers(include_str!("camera.wgsl"))
            .helpers(include_str!("bounds.wgsl"))
    };
    let occluders = graph.add(compact(test("is_occluder(x)")), scene.buildings)?;
    let draw = draw_of(graph, scene, occluders, shape)?;
    passes.add_depth_pass(graph, draw)?;

    // Depths fall with distance, so the minimum is the farthest.
    let farthest = graph.add(pyramid::of::<_, R32Float>(Reduction::Min), draw.depth)?;
    let may_be_seen = test("may_be_seen(x)")
        .texture("farthest", farthest)
        .helpers(include_str!("occlusion.wgsl"));
    graph.add(compact(may_be_seen), scene.buildings)
}

/// Prepares to draw `buildings`, whose number only the GPU may know.
fn draw_of(
    graph: &mut Graph<'_>,
    scene: Scene,
    buildings: GBuffer<Building>,
    shape: TextureShape<2>,
) -> Result<Draw> {
    let arguments = graph.transient(4)?;
    graph.store_len(VERTICES_OF_A_BUILDING, arguments, 0)?;
    graph.store_len(buildings, arguments, INSTANCE_COUNT)?;
    Ok(Draw { camera: scene.camera, buildings, arguments, depth: graph.transient_texture(shape)? })
}
