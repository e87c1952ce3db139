//! A plan and the application's render pass in one encoder.

use gexec::prelude::*;
use gexec::texel::Rgba32Uint;
use gexec::{Result, wgpu};
use gexec_tests::*;

const WIDTH: u32 = 64;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
struct Sprite {
    pixel: u32,
    id: u32,
    depth: f32,
}

#[derive(Clone, Copy, GLayout)]
struct Scene {
    sprites: GBuffer<Sprite>,
    /// A `DrawIndirectArgs`, whose word 1 is the number of instances.
    arguments: GBuffer<u32>,
}

/// The sprites before the camera, farthest first.
fn cull_and_sort() -> GExecution<(), Scene, GBuffer<Sprite>> {
    GExecution::build(|graph, _, scene: Scene| {
        let visible = graph.add(compact("x.depth > 0.0"), scene.sprites)?;
        let sorted = graph.add(sort::records::<f32, _>("-x.depth"), visible)?;
        graph.store_len(sorted, scene.arguments, 1)?;
        Ok(sorted)
    })
}

/// The id and the rank of the sprite that ends on top in each pixel.
fn painted(sprites: &[Sprite]) -> Vec<[u32; 4]> {
    let mut visible = Vec::from_iter(sprites.iter().filter(|sprite| sprite.depth > 0.0));
    visible.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    let mut row = vec![[0; 4]; WIDTH as usize];
    (0..)
        .zip(visible)
        .for_each(|(rank, sprite)| row[sprite.pixel as usize] = [sprite.id, rank, 0, 0]);
    row
}

#[test]
fn a_render_pass_draws_what_a_plan_compacted_and_sorted() {
    on_both_paths(|region| {
        let gpu = region.gpu().clone();
        let pipeline = sprite_pipeline(gpu.device());
        let target = row_texture(gpu.device());
        let image = region.import_texture::<Rgba32Uint, 2>(&target)?;
        let scene =
            Scene { sprites: region.buffer(9000)?, arguments: region.upload(&[4, 0, 0, 0])? };
        let mut plan = cull_and_sort().compile(region, &(), scene)?;
        region.add_usages(plan.output(), wgpu::BufferUsages::VERTEX)?;
        region.add_usages(scene.arguments, wgpu::BufferUsages::INDIRECT)?;

        // Three frames in one submission. A stale count would show in the later, emptier ones.
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut rng = fastrand::Rng::with_seed(1);
        let mut frames = Vec::new();
        for (count, nearest) in [(9000, -0.3), (70, -0.5), (500, -2.0)] {
            let sprite = |id| Sprite { pixel: rng.u32(..WIDTH), id, depth: nearest + rng.f32() };
            let sprites = Vec::from_iter((1..=count).map(sprite));
            region.encode_write(&mut encoder, scene.sprites, &sprites)?;
            plan.encode(region, &mut encoder)?;
            let (instances, arguments) = (region.raw(plan.output())?, region.raw(scene.arguments)?);

            let mut pass = cleared_pass(&mut encoder, &target);
            pass.set_pipeline(&pipeline);
            pass.set_vertex_buffer(0, instances.buffer.slice(instances.offset..));
            pass.draw_indirect(arguments.buffer, arguments.offset);
            drop(pass);
            frames.push((region.encode_read_texture(&mut encoder, image)?, painted(&sprites)));
        }
        gpu.queue().submit([encoder.finish()]);
        frames.into_iter().try_for_each(|(found, expected)| -> Result<()> {
            assert_eq!(found.wait()?, expected);
            Ok(())
        })
    });
}

fn row_texture(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH, ..Default::default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Uint,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    })
}

fn cleared_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                store: wgpu::StoreOp::Store,
            },
        })],
        ..Default::default()
    })
}

fn sprite_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("sprites.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("WIDTH", WIDTH.into())],
                ..Default::default()
            },
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Sprite>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Uint32, 1 => Uint32],
            })],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::TextureFormat::Rgba32Uint.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
