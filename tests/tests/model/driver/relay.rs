//! A copy by a node that the application records. It dispatches from gated arguments, so it can be
//! anywhere in a script.

use gexec::prelude::*;
use gexec::{Result, wgpu};

use super::programs::Words;

const SHADER: &str = "
    @group(0) @binding(0) var<storage> source: array<u32>;
    @group(0) @binding(1) var<storage, read_write> copy: array<u32>;

    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
        copy[id.x] = source[id.x];
    }
";

#[derive(Clone)]
pub(super) struct Relay {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Relay {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &gpu
            .device()
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { layout: pipeline.get_bind_group_layout(0), pipeline }
    }

    /// A transient with the items of `source`.
    pub(super) fn add(&self, graph: &mut Graph<'_>, source: Words) -> Result<Words> {
        let (copy, arguments) = (graph.transient::<u32>(source)?, graph.transient::<u32>(3)?);
        graph.fill(arguments, 1)?;
        graph.store_len(source, arguments, 0)?;
        let Self { pipeline, layout } = self.clone();
        let node = graph.node("relay").reads(&source).gated_indirect(arguments).updates(&copy);
        node.record(move |encoder, resources| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &resources.bind_group(&layout, &(source, copy))?, &[]);
            pass.dispatch_workgroups_indirect(resources.buffer(arguments)?.buffer(), 0);
            Ok(())
        })?;
        Ok(copy)
    }
}
