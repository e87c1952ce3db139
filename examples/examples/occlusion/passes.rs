//! The two render passes, as nodes that the application records.

use gexec::prelude::*;
use gexec::texel::{Depth32Float, Format, Rgba16Float};
use gexec::{NodeBuilder, Resources, Result, wgpu};

use crate::city::{Building, Camera};

/// Only the three faces that can face the camera are drawn.
pub(crate) const VERTICES_OF_A_BUILDING: u32 = 18;

/// What both passes take.
#[derive(Clone, Copy)]
pub(crate) struct Draw {
    pub(crate) camera: GUniform<Camera>,
    pub(crate) buildings: GBuffer<Building>,
    pub(crate) arguments: GBuffer<u32>,
    pub(crate) depth: GTexture<Depth32Float, 2>,
}

#[derive(Clone)]
pub(crate) struct Passes {
    camera_layout: wgpu::BindGroupLayout,
    depths: wgpu::RenderPipeline,
    buildings: wgpu::RenderPipeline,
    background: wgpu::RenderPipeline,
}

impl Passes {
    /// Adds a node that draws only the depths of the buildings.
    pub(crate) fn add_depth_pass(&self, graph: &mut Graph<'_>, draw: Draw) -> Result<()> {
        let this = self.clone();
        declare(graph.node("depth pass"), draw).record(move |encoder, resources| {
            this.draw_buildings(encoder, resources, draw, None).map(drop)
        })
    }

    /// Adds a node that draws the buildings, the ground and the sky into `light`.
    pub(crate) fn add_colour_pass(
        &self,
        graph: &mut Graph<'_>,
        draw: Draw,
        light: GTexture<Rgba16Float, 2>,
    ) -> Result<()> {
        let this = self.clone();
        declare(graph.node("colour pass"), draw).overwrites(&light).record(
            move |encoder, resources| {
                let colour = resources.attachment(light)?;
                let mut pass = this.draw_buildings(encoder, resources, draw, Some(&colour))?;
                pass.set_pipeline(&this.background);
                pass.draw(0..3, 0..1);
                Ok(())
            },
        )
    }

    /// Begins a pass that clears its attachments, and draws the buildings in it.
    fn draw_buildings<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        resources: &Resources<'_>,
        draw: Draw,
        colour: Option<&wgpu::TextureView>,
    ) -> Result<wgpu::RenderPass<'e>> {
        let colours = Vec::from_iter(colour.map(|view| {
            let ops = wgpu::Operations::default();
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        }));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colours,
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &resources.attachment(draw.depth)?,
                depth_ops: Some(wgpu::Operations::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(if colour.is_some() { &self.buildings } else { &self.depths });
        pass.set_bind_group(0, &resources.bind_group(&self.camera_layout, &draw.camera)?, &[]);
        pass.set_vertex_buffer(0, resources.buffer(draw.buildings)?);
        let arguments = resources.buffer(draw.arguments)?;
        pass.draw_indirect(arguments.buffer(), arguments.offset());
        Ok(pass)
    }

    /// Makes the pipelines.
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let device = gpu.device();
        let source = concat!(include_str!("camera.wgsl"), include_str!("scene.wgsl"));
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let camera_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&camera_layout)],
            ..Default::default()
        });
        let instances = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Building>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Float32],
        })];
        let targets = &[Some(Rgba16Float::FORMAT.into())];
        let pipeline = |vertex, buffers, fragment: Option<&str>| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: fragment,
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: Depth32Float::FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                fragment: fragment.map(|entry_point| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            depths: pipeline("place_building", &instances, None),
            buildings: pipeline("place_building", &instances, Some("shade_building")),
            background: pipeline("place_background", &[], Some("shade_background")),
            camera_layout,
        }
    }
}

fn declare<'g, 'a>(node: NodeBuilder<'g, 'a>, draw: Draw) -> NodeBuilder<'g, 'a> {
    node.reads(&draw.camera)
        .vertices(draw.buildings)
        .indirect(draw.arguments)
        .overwrites(&draw.depth)
}
