//! Records the passes of one run.

use super::compiled::Compiled;
use crate::graph::Launch;

pub(super) fn passes(
    compiled: &Compiled,
    groups: &[wgpu::BindGroup],
    numbers: &[u64],
    encoder: &mut wgpu::CommandEncoder,
) {
    let mut rest = groups;
    for range in &compiled.schedule.passes {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("gexec"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        let mut current = None;
        for position in range.clone() {
            let (node, dispatch) = (
                &compiled.lowered.nodes[compiled.schedule.order[position]],
                &compiled.dispatches[position],
            );
            let (pipeline, own_groups);
            pipeline = &dispatch.pipeline;
            (own_groups, rest) = rest.split_at(pipeline.layouts.len());
            let is_empty = matches!(node.launch, Launch::Direct(shape) if shape.iter().any(|side| side.of(numbers) == 0));
            if is_empty || node.enabled.of(numbers) == 0 {
                continue;
            }
            if current.replace(&pipeline.raw) != Some(&pipeline.raw) {
                pass.set_pipeline(&pipeline.raw);
            }
            for ((index, _), group) in pipeline.layouts.iter().zip(own_groups) {
                pass.set_bind_group(*index, group, &[]);
            }
            pass.insert_debug_marker(&dispatch.name);
            match node.launch {
                Launch::Direct(shape) => {
                    let [x, y, z] = shape.map(|side| side.of(numbers) as u32);
                    pass.dispatch_workgroups(x, y, z);
                }
                Launch::Indirect(store) => {
                    pass.dispatch_workgroups_indirect(compiled.pooled(store), 0)
                }
            }
        }
    }
}
