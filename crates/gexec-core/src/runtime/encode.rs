//! Records the passes of one run.

use super::budget::Passes;
use super::compiled::Compiled;
use crate::graph::{Launch, Node};
use crate::inspect::Timer;

impl Node {
    /// Whether a run with these `numbers` dispatches it.
    pub(crate) fn is_recorded(&self, numbers: &[u64]) -> bool {
        let is_empty = matches!(self.launch, Launch::Direct(shape) if shape.iter().any(|side| side.of(numbers) == 0));
        !is_empty && self.enabled.of(numbers) != 0
    }
}

pub(super) fn passes(
    compiled: &Compiled,
    groups: &[wgpu::BindGroup],
    numbers: &[u64],
    encoder: &mut wgpu::CommandEncoder,
    passes: Passes,
    mut timer: Option<&mut Timer>,
) {
    let splits_passes = timer.as_ref().is_some_and(|timer| timer.splits_passes());
    let mut rest = groups;
    let whole_run = 0..compiled.schedule.order.len();
    let ranges = match passes {
        Passes::AsScheduled => &compiled.schedule.passes,
        Passes::Merged => std::slice::from_ref(&whole_run),
    };
    for range in ranges {
        let recorded = range.clone().filter_map(|position| {
            let node = &compiled.lowered.nodes[compiled.schedule.order[position]];
            let (dispatch, own_groups);
            dispatch = &compiled.dispatches[position];
            (own_groups, rest) = rest.split_at(dispatch.pipeline.layouts.len());
            node.is_recorded(numbers).then_some((node, dispatch, own_groups))
        });
        let mut recorded = recorded.peekable();
        while let Some((_, first, _)) = recorded.peek() {
            let (label, most) =
                if splits_passes { (&*first.name, 1) } else { ("gexec", usize::MAX) };
            timer.iter_mut().for_each(|timer| timer.before_pass(encoder));
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some(label),
                timestamp_writes: timer.as_mut().and_then(|timer| timer.round_pass()),
            });
            let mut current = None;
            for (node, dispatch, own_groups) in recorded.by_ref().take(most) {
                let pipeline = &dispatch.pipeline;
                if current.replace(&pipeline.raw) != Some(&pipeline.raw) {
                    pass.set_pipeline(&pipeline.raw);
                }
                for ((index, _), group) in pipeline.layouts.iter().zip(own_groups) {
                    pass.set_bind_group(*index, group, &[]);
                }
                timer.iter_mut().for_each(|timer| timer.before_dispatch(&mut pass));
                // Debuggers and profilers credit work to the group round it, never to a marker.
                pass.push_debug_group(&dispatch.name);
                launch(compiled, node.launch, numbers, &mut pass);
                pass.pop_debug_group();
                timer.iter_mut().for_each(|timer| timer.after_dispatch(&mut pass));
            }
        }
    }
}

fn launch(compiled: &Compiled, launch: Launch, numbers: &[u64], pass: &mut wgpu::ComputePass<'_>) {
    match launch {
        Launch::Direct(shape) => {
            let [x, y, z] = shape.map(|side| side.of(numbers) as u32);
            pass.dispatch_workgroups(x, y, z);
        }
        Launch::Indirect(store) => pass.dispatch_workgroups_indirect(compiled.pooled(store), 0),
    }
}
