//! The pass that counts bin numbers.

use gexec::unstable::{Hooks, Reach};
use gexec::{Atomic, GBuffer, GProgram, Graph, Result};
use gexec_derive::GLayout;

use super::Histogram;
use crate::stock::{fits_one_binding, output_of, writing_start_of};
use crate::tiles::Shape;
use crate::tuning::Tuning;

#[derive(Clone, Copy, GLayout)]
struct Counting {
    input: GBuffer<u32>,
    counts: GBuffer<Atomic<u32>>,
}

pub(super) fn add(
    graph: &mut Graph<'_>,
    histogram: Histogram,
    input: GBuffer<u32>,
    given: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let tuning = Tuning::of(graph.gpu());
    let shape = Shape::fitted::<u32>(&tuning, tuning.histogram_threads, tuning.histogram_rows);
    // Rounded up, so that most numbers of bins share a pipeline.
    let room = histogram.bins.next_power_of_two().max(256);
    let fitting = (tuning.workgroup_bytes / 4 / room).min(tuning.histogram_copies);
    let copies = fitting.checked_ilog2().map_or(0, |log| 1_u32 << log);

    let replaces = !(histogram.accumulates && given.is_some());
    let is_small = graph.capacity(input)? <= (tuning.serial_tiles * shape.items()) as usize;
    let is_alone = is_small && replaces && copies > 0 && fits_one_binding(graph, input)?;
    let counts = output_of(graph, given, histogram.bins as usize)?;
    if replaces && !is_alone {
        graph.clear(counts)?;
    }
    let builder = GProgram::<(), Counting>::builder("count")
        .over(|_, layout| layout.input)
        .tile(shape.items())
        .workgroups(if is_alone { 1..=1 } else { 0..=tuning.histogram_workgroups })
        .constant("WORKGROUP_THREADS", shape.threads)
        .constant("ROWS", shape.rows)
        .constant("ROOM", if copies > 0 { room } else { 0 })
        .constant("COPIES", copies)
        .constant("IS_ALONE", is_alone)
        .uninit_workgroup_memory()
        .sweeps(shape.rows)
        .helpers(gexec_shaders::shared::SWEEP);
    let builder = match is_alone {
        true => builder.overwrites("counts"),
        false => builder.splits(1).reaches("input", Reach::OwnItems),
    };
    let builder = writing_start_of::<u32, _>(graph.gpu(), builder, "counts", histogram.bins);
    graph.add(
        builder.kernel(gexec_shaders::histogram::HISTOGRAM)?,
        Counting { input, counts: counts.atomic() },
    )?;
    Ok(counts)
}
