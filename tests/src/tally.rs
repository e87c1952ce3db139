//! A render pipeline whose results are whole numbers, so that tests can predict them exactly.

use gexec::{Gpu, wgpu};

const SHADER: &str = "
    @group(0) @binding(0) var<uniform> width: u32;

    @vertex fn place(@location(0) column: u32) -> @builtin(position) vec4f {
        return vec4f(2.0 * (f32(column) + 0.5) / f32(width) - 1.0, 0.0, 0.0, 1.0);
    }

    @fragment fn one() -> @location(0) vec4f {
        return vec4f(1.0 / 255.0);
    }
";

/// Draws a point for each vertex into an `Rgba8Unorm` attachment of one row. A vertex is the `u32`
/// number of a column, and its point adds one to each byte there. Binding 0 is the width as a uniform.
#[derive(Clone, Debug)]
pub struct Tally {
    /// The pipeline.
    pub pipeline: wgpu::RenderPipeline,
    /// The layout of its one bind group.
    pub layout: wgpu::BindGroupLayout,
}

impl Tally {
    /// Makes the pipeline.
    pub fn new(gpu: &Gpu) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &gpu
            .device()
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let (src_factor, dst_factor) = (wgpu::BlendFactor::One, wgpu::BlendFactor::One);
        let add = wgpu::BlendComponent { src_factor, dst_factor, ..Default::default() };
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("tally"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: 4,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Uint32],
                })],
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::PointList,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState { color: add, alpha: add }),
                    ..wgpu::TextureFormat::Rgba8Unorm.into()
                })],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self { layout: pipeline.get_bind_group_layout(0), pipeline }
    }
}
