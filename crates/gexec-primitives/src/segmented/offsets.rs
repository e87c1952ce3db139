//! Segments by offsets: each marks the item after it with its number, and the rest is a reduction
//! by heads.

use gexec::{Atomic, Flag, GBuffer, GLength, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::segmented as wgsl;

use super::Segments;
use super::reduce::{self, Totals};
use crate::marks::Marks;
use crate::operator::Operator;
use crate::stock::output_like;

#[derive(Clone, Copy, GLayout)]
struct Counting {
    offsets: GLength,
    segments: GBuffer<u32>,
}

#[derive(Clone, Copy, GLayout)]
struct Marking<T> {
    offsets: GBuffer<u32>,
    marks: GBuffer<u32>,
    output: GBuffer<T>,
    is_disordered: GBuffer<Atomic<u32>>,
}

pub(super) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    (input, offsets): Segments<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let starts = all_but_last(graph, offsets)?;
    let output = output_like(graph, given, starts)?;
    let (marks, is_disordered) = (graph.transient(input)?, graph.transient::<u32>(1)?);
    let builder = GProgram::<(), Marking<T>>::builder("mark").over(move |_, _| starts);
    graph.add(
        operator.declare(builder).overwrites("output").each(wgsl::OFFSETS)?,
        Marking { offsets, marks, output, is_disordered: is_disordered.atomic() },
    )?;
    let problem = "the offsets must not descend, or pass the number of items";
    graph.ensure(!Flag::from(is_disordered), problem)?;
    reduce::add(graph, operator, input, Marks::flags(marks), Totals::Placed(output))?;
    Ok(output)
}

fn all_but_last(graph: &mut Graph<'_>, offsets: GBuffer<u32>) -> Result<GBuffer<u32>> {
    let segments = graph.uninit(1)?;
    let count = GProgram::<(), Counting>::each("count", |_| 1, wgsl::COUNT)?;
    graph.add(count, Counting { offsets: offsets.length(), segments })?;
    graph.counted_by(offsets, segments, 0)
}
