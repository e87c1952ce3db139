//! Records the commands of one run.

use std::sync::Arc;

use super::open_loops::Probe;
use super::timer::Timer;
use super::walk::{Stop, Walk};
use super::{Compiled, commands};
use crate::base::error::Result;
use crate::codegen::Arg;
use crate::device::{Gpu, Passes, Signal};
use crate::ir::{Launch, Numbers, Owner};
use crate::region::GBufferRegion;
use crate::schedule::Cursor;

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

/// The signal that a batch is over, which delivers the flag of each of `probes`.
pub(super) fn probe(
    gpu: &Gpu,
    compiled: &Compiled,
    probes: &[Probe],
    encoder: &mut wgpu::CommandEncoder,
) -> Result<Arc<Signal>> {
    if probes.is_empty() {
        return gpu.staging().download_receipt(gpu, encoder);
    }
    gpu.staging().download_words(gpu, encoder, 4 * probes.len() as u64, |encoder, staging| {
        for (probe, offset) in probes.iter().zip((0..).step_by(4)) {
            encoder.copy_buffer_to_buffer(compiled.pooled(probe.state), 0, staging, offset, 4);
        }
    })
}

/// Records the dispatches of `walk` until it pauses or ends, and tells how many passes that took.
pub(super) fn passes(
    gpu: &Gpu,
    compiled: &Compiled,
    numbers: &Numbers,
    walk: &mut Walk,
    encoder: &mut wgpu::CommandEncoder,
    passes: Passes,
    mut timer: Option<&mut Timer>,
) -> Result<usize> {
    let times_each_pass = timer.as_ref().is_some_and(|timer| timer.splits_passes());
    let is_command = |position: usize| compiled.prepared[position].pipeline.is_none();
    let ends_pass = |next: &Stop| {
        let is_split = next.starts_pass && passes == Passes::AsScheduled;
        times_each_pass || is_split || is_command(next.position)
    };
    let (mut next, mut pass_count) = (walk.next(compiled, numbers), 0);
    let mut offsets = Vec::new();
    while let Some(Stop { mut position, .. }) = next {
        pass_count += 1;
        if is_command(position) {
            timer.iter_mut().for_each(|timer| timer.before_command(encoder));
            commands::encode(gpu, compiled, numbers, position, encoder)?;
            timer.iter_mut().for_each(|timer| timer.after_command(encoder));
            next = walk.next(compiled, numbers);
            continue;
        }
        let label = if times_each_pass { &compiled.prepared[position].name } else { "gexec" };
        timer.iter_mut().for_each(|timer| timer.before_pass(encoder));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(label),
            timestamp_writes: timer.as_mut().and_then(|timer| timer.round_pass()),
        });
        let mut current = None;
        loop {
            let prepared = &compiled.prepared[position];
            let pipeline = prepared.pipeline.as_ref().expect("a command ends the pass");
            if current.replace(&pipeline.raw) != Some(&pipeline.raw) {
                pass.set_pipeline(&pipeline.raw);
            }
            timer.iter_mut().for_each(|timer| timer.before_dispatch(&mut pass));
            // Debuggers and profilers credit work to the group round it, never to a marker.
            pass.push_debug_group(&prepared.name);
            dispatch_node(compiled, numbers, position, walk.cursor(), &mut offsets, &mut pass);
            pass.pop_debug_group();
            timer.iter_mut().for_each(|timer| timer.after_dispatch(&mut pass));
            next = walk.next(compiled, numbers);
            match &next {
                Some(stop) if !ends_pass(stop) => position = stop.position,
                _ => break,
            }
        }
    }
    Ok(pass_count)
}

/// Records the dispatches of the node at this `position` of the order, whose pipeline is set. `offsets` is
/// only room to work in.
fn dispatch_node(
    compiled: &Compiled,
    numbers: &Numbers,
    position: usize,
    cursor: &Cursor,
    offsets: &mut Vec<u32>,
    pass: &mut wgpu::ComputePass<'_>,
) {
    let (node, pipeline) = (compiled.node_at(position), &compiled.prepared[position].pipeline);
    let mut groups = compiled.bindings.groups_from(position).iter();
    // Once a section has no items, the later ones have none either.
    for dispatch in node.dispatches().take_while(|dispatch| dispatch.is_recorded(numbers)) {
        for ((index, _), group) in pipeline.iter().flat_map(|it| &it.layouts).zip(&mut groups) {
            offsets.clear();
            for (binding, arg) in node.bindings(dispatch) {
                if let Arg::Uniform(id) = *arg
                    && binding.has_dynamic_offset
                    && binding.group == *index
                {
                    offsets.push(compiled.params.offset_at(id, cursor));
                }
            }
            pass.set_bind_group(*index, group, offsets);
        }
        if let Some((id, bytes)) = node.immediate() {
            pass.set_immediates(0, compiled.params.bytes_of(id, bytes));
        }
        launch(compiled, dispatch.launch, numbers, pass);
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
