//! Writes timestamps round the dispatches of one run, and reads them back.

use std::ops::Range;
use std::time::Duration;

use wgpu::{BufferUsages, Features};

use super::Compiled;
use crate::base::arena::Arena;
use crate::base::error::{Error, Result};
use crate::codegen::{Arg, Lowered, Node};
use crate::device::{Backing, Download, Gpu};
use crate::ir::{Label, Numbers, OpId, OpKind};
use crate::region::GBufferRegion;
use crate::schedule::MOST_PASSES;

/// The queries in one set. It is even, so the two of a pass are never in different sets.
const SET_SIZE: u32 = wgpu::QUERY_SET_MAX_QUERIES;
const STAMP_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// One node's part of a dispatch, in a run that was timed.
#[derive(Clone, Debug)]
pub(crate) struct Measured {
    pub(crate) label: Label,
    /// Tells the dispatches of the run apart.
    pub(crate) dispatch: usize,
    /// From the start of the run.
    pub(crate) span: Range<Duration>,
    pub(crate) bytes: u64,
}

pub(super) struct Timer {
    gpu: Gpu,
    is_inside_passes: bool,
    sets: Vec<wgpu::QuerySet>,
    /// The timestamps of the whole run, and those that are recorded so far.
    stamps: u32,
    written: u32,
    /// The earlier parts of a run that has too many passes for one submission.
    full_encoders: Vec<wgpu::CommandEncoder>,
    passes_in_encoder: usize,
    /// The dispatches that will be recorded.
    dispatches: Vec<Timed>,
    nanoseconds_per_tick: f64,
}

struct Timed {
    /// The nodes whose work it does, each with those of the run's visits to it that it makes.
    nodes: Vec<(OpId, Label, Range<usize>)>,
    /// The bytes that it binds.
    bytes: u64,
}

impl Timed {
    /// The dispatch of `node`, which has been recorded `earlier` times before in this run.
    fn new(lowered: &Lowered, node: &Node, numbers: &Numbers, earlier: usize, bytes: u64) -> Self {
        let ir = &lowered.ir;
        let (mut ops, turns) = match &ir.ops[node.op].kind {
            OpKind::Linked(linked) => {
                let turns = linked.cycle.map_or(1, |cycle| numbers[ir.cycles[cycle].turns]);
                (Vec::from_iter(linked.members()), turns as usize)
            }
            _ => (vec![node.op], 1),
        };
        ops.retain(|&op| ir.ops[op].is_recorded(numbers));
        let visits = earlier * turns..(earlier + 1) * turns;
        Self {
            nodes: ops.into_iter().map(|op| (op, ir.ops[op].label, visits.clone())).collect(),
            bytes,
        }
    }
}

impl Timer {
    /// For one run of `compiled` with these `numbers`.
    pub(super) fn new(
        region: &GBufferRegion,
        compiled: &Compiled,
        numbers: &Numbers,
    ) -> Result<Self> {
        let gpu = region.gpu();
        if !gpu.features().contains(Features::TIMESTAMP_QUERY) {
            let problem = "the device has no timestamps; make it with the feature \
                           TIMESTAMP_QUERY, as `Gpu::request` does where the adapter has it";
            return Err(Error::invalid("profiling a plan", problem));
        }
        let (lowered, mut dispatches) = (&compiled.lowered, Vec::new());
        let positions = lowered.cycles.unrolled(|range| lowered.turns(range, numbers));
        let mut recorded = vec![0; lowered.nodes.len()];
        for position in positions {
            let node = compiled.node_at(position);
            if node.is_recorded(numbers) {
                let bytes = bytes_bound(lowered, node, numbers);
                dispatches.push(Timed::new(lowered, node, numbers, recorded[position], bytes));
                recorded[position] += 1;
            }
        }
        let is_inside_passes = gpu.features().contains(Features::TIMESTAMP_QUERY_INSIDE_PASSES);
        let stamps = match dispatches.len() as u32 {
            0 => 0,
            count if is_inside_passes => count + 1,
            count => 2 * count,
        };
        let new_set = |first: u32| {
            gpu.device().create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("gexec timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: (stamps - first).min(SET_SIZE),
            })
        };
        let sets = gpu.scoped(
            || "profiling a plan".to_owned(),
            || (0..stamps).step_by(SET_SIZE as usize).map(new_set).collect(),
        )?;
        let nanoseconds_per_tick = gpu.queue().get_timestamp_period().into();
        Ok(Self {
            gpu: gpu.clone(),
            is_inside_passes,
            sets,
            stamps,
            written: 0,
            full_encoders: Vec::new(),
            passes_in_encoder: 0,
            dispatches,
            nanoseconds_per_tick,
        })
    }

    /// Whether only a pass can be timed, so that each dispatch needs its own.
    pub(super) fn splits_passes(&self) -> bool {
        !self.is_inside_passes
    }

    /// Replaces `encoder` with a new one if it has no room for another pass.
    pub(super) fn before_pass(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.passes_in_encoder == MOST_PASSES {
            self.full_encoders.push(std::mem::replace(encoder, self.gpu.encoder("gexec profile")));
            self.passes_in_encoder = 0;
        }
        self.passes_in_encoder += 1;
    }

    /// The encoders that were replaced. They must be submitted in order, before the last one.
    pub(super) fn take_full_encoders(&mut self) -> Vec<wgpu::CommandEncoder> {
        std::mem::take(&mut self.full_encoders)
    }

    /// The passes in the last encoder.
    pub(super) fn passes_in_encoder(&self) -> usize {
        self.passes_in_encoder
    }

    /// The timestamps of the next pass, if it is the pass that is timed.
    pub(super) fn round_pass(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, index) = self.splits_passes().then(|| self.take(2))?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: Some(index + 1),
        })
    }

    /// Each dispatch starts where the one before it ends, so only the first needs a stamp.
    pub(super) fn before_dispatch(&mut self, pass: &mut wgpu::ComputePass<'_>) {
        if self.written == 0 {
            self.after_dispatch(pass);
        }
    }

    pub(super) fn after_dispatch(&mut self, pass: &mut wgpu::ComputePass<'_>) {
        if self.is_inside_passes {
            let (set, index) = self.take(1);
            pass.write_timestamp(set, index);
        }
    }

    pub(super) fn before_command(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.written == 0 || self.splits_passes() {
            self.after_command(encoder);
        }
        self.before_pass(encoder);
    }

    /// A command may be anything, so an empty pass takes the timestamp after it.
    pub(super) fn after_command(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.before_pass(encoder);
        let (query_set, index) = self.take(1);
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("gexec timestamp"),
            timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(index),
            }),
        });
    }

    fn take(&mut self, count: u32) -> (&wgpu::QuerySet, u32) {
        let first = self.written;
        self.written += count;
        (&self.sets[(first / SET_SIZE) as usize], first % SET_SIZE)
    }

    /// Resolves the queries and copies them to a readback buffer.
    pub(super) fn download(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Download> {
        let size = u64::from(self.stamps) * STAMP_BYTES;
        let descriptor = wgpu::BufferDescriptor {
            label: Some("gexec timestamps"),
            size,
            usage: BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        };
        let buffer = gpu.create_buffer(&descriptor, || "the timestamps of a run".to_owned())?;
        for (set, first) in self.sets.iter().zip((0..self.stamps).step_by(SET_SIZE as usize)) {
            let queries = 0..(self.stamps - first).min(SET_SIZE);
            encoder.resolve_query_set(set, queries, &buffer, u64::from(first) * STAMP_BYTES);
        }
        gpu.staging().download(gpu, encoder, &Backing { buffer, offset: 0 }, size)
    }

    /// The dispatches with their times, once `stamps` has arrived. It leaves out those that were
    /// recorded for iterations that did not run.
    pub(super) fn finish(
        self,
        stamps: &Download,
        is_in_ended_loop: &Arena<OpId, Vec<bool>>,
    ) -> Result<Vec<Measured>> {
        let mut stamps = stamps.to_vec::<u64>(self.stamps as usize)?;
        repair(&mut stamps)?;
        let time =
            |ticks: u64| Duration::from_nanos((ticks as f64 * self.nanoseconds_per_tick) as u64);
        let spans = stamps.windows(2).step_by(if self.is_inside_passes { 1 } else { 2 });
        let mut measured = Vec::new();
        for (dispatch, (timed, span)) in self.dispatches.iter().zip(spans).enumerate() {
            let has_run = |(op, _, visits): &&(OpId, _, Range<usize>)| {
                is_in_ended_loop[*op][visits.clone()].contains(&false)
            };
            let nodes = Vec::from_iter(timed.nodes.iter().filter(has_run));
            // No timestamp can tell apart the nodes of one dispatch, so each gets an equal part.
            let after = |count: usize| {
                time(span[0] - stamps[0] + (span[1] - span[0]) * count as u64 / nodes.len() as u64)
            };
            let bytes_of = |count: usize| timed.bytes * count as u64 / nodes.len() as u64;
            measured.extend(nodes.iter().enumerate().map(|(index, &&(_, label, _))| Measured {
                label,
                dispatch,
                span: after(index)..after(index + 1),
                bytes: bytes_of(index + 1) - bytes_of(index),
            }));
        }
        Ok(measured)
    }
}

/// Makes the timestamps rise, and gives each missing one the value of its neighbour.
///
/// Passes may overlap, and a GPU that changes its power state may reset its clock. Metal gives
/// zero, or all bits set, for a timestamp that it failed to take.
fn repair(stamps: &mut [u64]) -> Result<()> {
    let is_valid = |stamp: u64| stamp != 0 && stamp != u64::MAX;
    if stamps.is_empty() {
        return Ok(());
    }
    let Some(mut latest) = stamps.iter().copied().find(|&stamp| is_valid(stamp)) else {
        let problem = "the plan ran, but the driver took no timestamps; time `run` and `wait` on \
                       the host instead";
        return Err(Error::device("profiling a plan", problem));
    };
    for stamp in stamps {
        if is_valid(*stamp) {
            latest = latest.max(*stamp);
        }
        *stamp = latest;
    }
    Ok(())
}

/// A buffer that is bound twice, as it is for wide loads, counts once.
fn bytes_bound(lowered: &Lowered, node: &Node, numbers: &Numbers) -> u64 {
    let (mut total, mut counted) = (0, Vec::new());
    for arg in &node.first.args {
        match *arg {
            Arg::Buffer { store, bytes, .. } if !counted.contains(&store) => {
                counted.push(store);
                let is_split = !node.further.is_empty();
                total += if is_split { lowered.ir.stores[store].bytes } else { numbers[bytes] };
            }
            Arg::Texture { store, view } => {
                total += view.alone(lowered.ir.stores[store].desc()).bytes()
            }
            _ => {}
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::repair;

    #[test]
    fn missing_and_falling_timestamps_add_no_time() {
        let mut stamps = [0, 500, 0, 520, u64::MAX, 510, 530];
        repair(&mut stamps).unwrap();
        assert_eq!(stamps, [500, 500, 500, 520, 520, 520, 530]);
    }

    #[test]
    fn a_run_with_only_missing_timestamps_is_an_error() {
        let error = repair(&mut [0, u64::MAX, 0]).unwrap_err().to_string();
        assert!(error.contains("took no timestamps"), "{error}");
    }
}
