//! The kernels of a segmented reduction, which `spans.wgsl` describes: one reads each item once, and
//! a small one joins the segments that cross its spans. No workgroup waits for another, so floats
//! round alike in every run.

use bytemuck::{Pod, Zeroable};
use gexec::unstable::Hooks;
use gexec::{
    GBuffer, GLayout, GLength, GProgram, GStruct, GUniform, Gpu, Graph, ProgramBuilder, Result,
    Size,
};
use gexec_derive::{GLayout, GStruct};
use gexec_shaders::{segmented as wgsl, shared};

use super::headed::Headed;
use crate::compact::Ranks;
use crate::operator::{ElementOperator, Operator};
use crate::stock::{length_of, words_of};
use crate::tiles::is_wide;
use crate::tuning::Tuning;
use crate::workgroup::{collective_bytes, collectives_for, threads_for};

/// For wide items: the steps of each invocation, the spans that it joins, and a workgroup's size.
const SERIAL_SPAN: u32 = 32;
const SERIAL_FAN_IN: u32 = 16;
const SERIAL_THREADS: u32 = 64;

/// Where segments start and end.
#[derive(Clone, Copy)]
pub(super) enum Boundaries {
    /// Before each marked item.
    Ranks(Ranks),
    /// At `offsets`. The word of `is_disordered` tells afterwards whether those are wrong.
    Offsets { offsets: GBuffer<u32>, is_disordered: GBuffer<u32> },
}

/// Only one of `ranks` and `offsets` is bound.
#[derive(Clone, Copy, GLayout)]
struct Reduction<T> {
    input: GBuffer<T>,
    ranks: GBuffer<[u32; 2]>,
    offsets: GBuffer<u32>,
    output: GBuffer<T>,
    carries: GBuffer<Headed<T>>,
    steps: GLength,
    domain: GLength,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
#[gexec(rename = "op_level")]
struct Level {
    span: u32,
    stride: u32,
}

#[derive(Clone, Copy, GLayout)]
struct Joining<T> {
    /// The entries that are read, unless they are joined in place.
    parts: GBuffer<Headed<T>>,
    carries: GBuffer<Headed<T>>,
    output: GBuffer<T>,
    is_disordered: GBuffer<u32>,
    steps: GLength,
    level: GUniform<Level>,
}

/// The shapes of both kernels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    has_ranks: bool,
    /// The items are rows of this many values, and each invocation takes one column of them.
    columns: u32,
    /// A workgroup takes a span together. Otherwise each invocation takes one.
    is_staged: bool,
    threads: u32,
    /// The items of each invocation.
    own: u32,
    span: u32,
    /// The spans that a workgroup joins, or an invocation.
    fan_in: u32,
}

impl Shape {
    fn new<T: GStruct>(tuning: &Tuning, has_ranks: bool, columns: u32) -> Self {
        if words_of::<T>() > tuning.most_staged_words || columns > 1 {
            let (threads, span, fan_in) = (SERIAL_THREADS, SERIAL_SPAN, SERIAL_FAN_IN);
            return Self { has_ranks, columns, is_staged: false, threads, own: span, span, fan_in };
        }
        let own: u32 = 1 << (tuning.segment_words / words_of::<T>()).clamp(4, 32).ilog2();
        // The padding and the bits of the boundaries take less than an eighth more.
        let bytes = |threads: u32| {
            let staged = threads * own * size_of::<T>() as u32;
            staged + staged / 8 + collective_bytes::<Headed<T>>(tuning, threads)
        };
        let mut threads = tuning.segment_threads.min(tuning.most_threads);
        while threads > 32 && bytes(threads) > tuning.workgroup_bytes {
            threads = threads.next_power_of_two() / 2;
        }
        let span = threads * own - if has_ranks { 0 } else { 4 };
        let fan_in = threads_for::<Headed<T>>(tuning, tuning.carry_threads);
        Self { has_ranks, columns, is_staged: true, threads, own, span, fan_in }
    }

    /// Declares the operator, with collectives of that many `threads` if the kernels are staged.
    fn declare<T: GStruct, L: GLayout>(
        self,
        gpu: &Gpu,
        name: &str,
        operator: &Operator<T>,
        threads: u32,
    ) -> ProgramBuilder<(), L> {
        let builder = GProgram::builder(name)
            .constant("HAS_RANKS", self.has_ranks)
            .constant("COLUMNS", self.columns);
        match self.is_staged {
            true => collectives_for(gpu, builder, &Headed::operator(operator), threads),
            false => operator.declare(builder).constant("WORKGROUP_THREADS", SERIAL_THREADS),
        }
    }
}

/// Writes the total of each segment of `input` to `output`, whose length it leaves alone.
pub(super) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    input: GBuffer<T>,
    boundaries: Boundaries,
    output: GBuffer<T>,
) -> Result<()> {
    // Rows that are combined element by element are reduced a column at a time. So neighbouring
    // invocations load neighbouring words, and the code is the same for any width.
    match operator.elementwise.as_deref().filter(|_| is_wide::<T>(graph)) {
        Some(ElementOperator::OneWord(operator)) => {
            add_kernels(graph, operator, input, boundaries, output)
        }
        Some(ElementOperator::TwoWords(operator)) => {
            add_kernels(graph, operator, input, boundaries, output)
        }
        None => add_kernels(graph, operator, input, boundaries, output),
    }
}

/// An item of `Row` is one `T`, or an array of them.
fn add_kernels<T: GStruct, Row: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    input: GBuffer<Row>,
    boundaries: Boundaries,
    output: GBuffer<Row>,
) -> Result<()> {
    let (gpu, tuning, unused) = (graph.gpu(), Tuning::of(graph.gpu()), graph.uninit::<u32>(0)?);
    let (steps, ranks, offsets, is_disordered) = match boundaries {
        Boundaries::Ranks(ranks) => (ranks.items, ranks.buffer, unused, unused),
        Boundaries::Offsets { offsets, is_disordered } => {
            (length_of(graph, Size::from(input) + offsets)?, unused.cast(), offsets, is_disordered)
        }
    };
    let (input, output) = (input.cast::<T>(), output.cast::<T>());
    let columns = size_of::<Row>() / size_of::<T>();
    let has_ranks = matches!(boundaries, Boundaries::Ranks(_));
    let shape = Shape::new::<T>(&tuning, has_ranks, columns as u32);
    let spans = graph.capacity(steps)?.div_ceil(shape.span as usize).max(1);
    let entries_per_span = if shape.is_staged { 1 } else { 2 * columns };
    let mut carries = graph.uninit(spans * entries_per_span)?;
    // Each column has its steps, and its last span counts as whole.
    let domain = match columns {
        1 => steps,
        _ => length_of(graph, (Size::from(steps) + shape.span as usize) * columns)?,
    };

    let per_workgroup = match shape.is_staged {
        true if spans >= tuning.least_looped_spans as usize => tuning.looped_spans,
        true => 1,
        false => shape.threads,
    };
    let reduce = graph.cached((operator.key(), tuning, shape, per_workgroup), || {
        shape
            .declare::<T, Reduction<T>>(gpu, "spans", operator, shape.threads)
            .over(|_, layout| layout.domain)
            .tile(shape.span * per_workgroup)
            .constant("SPANS", per_workgroup)
            .constant("SPAN", shape.span)
            .constant("OWN", shape.own)
            .overwrites("output")
            .hosts_producers()
            .helpers(shared::RANKS)
            .helpers(wgsl::SPANS)
            .kernel(if shape.is_staged { wgsl::STAGED } else { wgsl::SERIAL })
    })?;
    let (steps, domain) = (steps.length(), domain.length());
    graph.add(reduce, Reduction { input, ranks, offsets, output, carries, steps, domain })?;

    let (mut entries, mut stride) = (spans, 1);
    // Offsets need one level anyway, which tells whether they are in order.
    while entries > 1 || (stride == 1 && !shape.has_ranks) {
        entries = entries.div_ceil(shape.fan_in as usize);
        let level = graph.uniform(Level { span: shape.span, stride })?;
        let join = graph.cached((operator.key(), tuning, shape, entries), || {
            shape
                .declare::<T, Joining<T>>(gpu, "carries", operator, shape.fan_in)
                .over(move |_, _| entries * columns)
                .tile(if shape.is_staged { 1 } else { SERIAL_THREADS })
                .constant("IS_STAGED", shape.is_staged)
                .constant("FAN_IN", shape.fan_in)
                .kernel(wgsl::CARRIES)
        })?;
        let parts = carries;
        if !shape.is_staged {
            carries = graph.uninit(entries * entries_per_span)?;
        }
        graph.add(join, Joining { parts, carries, output, is_disordered, steps, level })?;
        stride = stride.saturating_mul(shape.fan_in);
    }
    Ok(())
}
