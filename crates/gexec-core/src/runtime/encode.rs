//! Records the commands of one run.

use std::sync::Arc;

use super::Compiled;
use super::timer::Timer;
use crate::base::error::Result;
use crate::device::{Gpu, Passes, Signal};
use crate::ir::{Launch, Numbers, Owner};
use crate::region::GBufferRegion;

/// Clears the status words, and copies the counters that the host checks into them.
pub(super) fn prepare_status(
    region: &GBufferRegion,
    compiled: &Compiled,
    encoder: &mut wgpu::CommandEncoder,
) -> Result<()> {
    let (Some(status), ir) = (&compiled.status, &compiled.lowered.ir) else { return Ok(()) };
    encoder.clear_buffer(status, 0, None);
    for (index, entry) in ir.status.entry_counters.values().enumerate() {
        let Owner::Region(id) = ir.stores[entry.counter.store].owner else {
            unreachable!("only the region's counters are checked on entry")
        };
        let counter = region.backing(id)?;
        let (from, to) = (
            counter.offset + 4 * u64::from(entry.counter.word),
            4 * ir.status.entry_slot(index) as u64,
        );
        encoder.copy_buffer_to_buffer(&counter.buffer, from, status, to, 4);
    }
    Ok(())
}

/// The signal that the run is over, which delivers its status words.
pub(super) fn signal(
    gpu: &Gpu,
    compiled: &Compiled,
    encoder: &mut wgpu::CommandEncoder,
) -> Result<Arc<Signal>> {
    // Direct3D 12's fences and a browser's promises report the work of a lost device as done. There,
    // only a buffer that maps shows that a run took place.
    let hides_loss =
        matches!(gpu.info().backend, wgpu::Backend::Dx12 | wgpu::Backend::BrowserWebGpu);
    match &compiled.status {
        Some(status) => {
            gpu.staging().download_words(gpu, encoder, status.size(), |encoder, staging| {
                encoder.copy_buffer_to_buffer(status, 0, staging, 0, status.size());
            })
        }
        None if hides_loss => gpu.staging().download_receipt(gpu, encoder),
        None => Ok(Signal::after(encoder)),
    }
}

pub(super) fn passes(
    compiled: &Compiled,
    numbers: &Numbers,
    encoder: &mut wgpu::CommandEncoder,
    passes: Passes,
    mut timer: Option<&mut Timer>,
) {
    let splits_passes = timer.as_ref().is_some_and(|timer| timer.splits_passes());
    let mut rest = &compiled.bindings.groups[..];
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

fn launch(
    compiled: &Compiled,
    launch: Launch,
    numbers: &Numbers,
    pass: &mut wgpu::ComputePass<'_>,
) {
    match launch {
        Launch::Direct(shape) => {
            let [x, y, z] = shape.map(|side| numbers[side] as u32);
            pass.dispatch_workgroups(x, y, z);
        }
        Launch::Indirect(store) => pass.dispatch_workgroups_indirect(compiled.pooled(store), 0),
    }
}
