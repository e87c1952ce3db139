//! What every stock program does alike.

use gexec::unstable::{GraphHooks, Hooks, Reach};
use gexec::{GBuffer, GExecution, GLayout, GStruct, Gpu, Graph, ProgramBuilder, Result, Size};
use gexec_derive::GLayout;

/// An execution without parameters whose nodes are grouped under `name`.
pub(crate) fn stock<L: GLayout, R: GLayout>(
    name: &str,
    build: impl Fn(&mut Graph<'_>, L) -> Result<R> + Send + Sync + 'static,
) -> GExecution<(), L, R> {
    GExecution::build(move |graph, _, layout| build(graph, layout)).named(name)
}

/// Like [`stock`], for an `_into` form. Setting the length of its output does not change what it reads
/// of an input with the same counter.
pub(crate) fn stock_into<I: GLayout, O: GLayout, R: GLayout>(
    name: &str,
    build: impl Fn(&mut Graph<'_>, (I, O)) -> Result<R> + Send + Sync + 'static,
) -> GExecution<(), (I, O), R> {
    stock(name, move |graph, layout: (I, O)| {
        graph.keeping_lengths(&layout.0, &layout.1, |graph| build(graph, layout.clone()))
    })
}

/// An output as long as `input`: the one `given` to an `_into` form, or else a new one, which the
/// program must overwrite.
pub(crate) fn output_like<T: GStruct>(
    graph: &mut Graph<'_>,
    given: Option<GBuffer<T>>,
    input: GBuffer<impl GStruct>,
) -> Result<GBuffer<T>> {
    match given {
        Some(output) => graph.fit(output, input),
        None => graph.uninit(input),
    }
}

/// An output of `len` items, like [`output_like`].
pub(crate) fn output_of<T: GStruct>(
    graph: &mut Graph<'_>,
    given: Option<GBuffer<T>>,
    len: usize,
) -> Result<GBuffer<T>> {
    match given {
        Some(output) => graph.fit(output, len),
        None => graph.uninit(len),
    }
}

/// An output whose length the program sets, to at most that of `input`.
pub(crate) fn counted_output<T: GStruct>(
    graph: &mut Graph<'_>,
    given: Option<GBuffer<T>>,
    input: GBuffer<impl GStruct>,
) -> Result<GBuffer<T>> {
    let capacity = graph.capacity(input)?;
    given.map_or_else(|| graph.uninit(Size::counted(capacity)), Ok)
}

/// `result`, or its copy in the output that was `given` to an `_into` form.
pub(crate) fn copied_to<T: GStruct>(
    graph: &mut Graph<'_>,
    result: GBuffer<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let Some(output) = given else { return Ok(result) };
    graph.copy(result, output)?;
    graph.fit(output, result)
}

/// A buffer that stands for the length `size`. Nothing may bind it, so that it takes no memory.
pub(crate) fn length_of(graph: &mut Graph<'_>, size: impl Into<Size>) -> Result<GBuffer<u32>> {
    graph.uninit(size)
}

/// The most items of `T` that one storage binding holds.
pub(crate) fn items_in_a_binding<T>(gpu: &Gpu) -> usize {
    let items = gpu.limits().max_storage_buffer_binding_size / size_of::<T>() as u64;
    usize::try_from(items).unwrap_or(usize::MAX)
}

/// Whether any kernel can bind `buffer`. Otherwise only those can that take it in sections.
pub(crate) fn fits_one_binding<T: GStruct>(graph: &Graph<'_>, buffer: GBuffer<T>) -> Result<bool> {
    Ok(graph.capacity(buffer)? <= items_in_a_binding::<T>(graph.gpu()))
}

/// Says that a kernel reaches only the first `items` of `field`, so that an output of `T` that was given to
/// an `_into` form can have more room than a binding holds.
pub(crate) fn writing_start_of<T, L: GLayout>(
    gpu: &Gpu,
    builder: ProgramBuilder<(), L>,
    field: &str,
    items: u32,
) -> ProgramBuilder<(), L> {
    let fits = items as usize <= items_in_a_binding::<T>(gpu);
    if fits { builder.reaches(field, Reach::Start) } else { builder }
}

/// The layout of a kernel with one input and one output.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct Through<T, U = T> {
    pub(crate) input: GBuffer<T>,
    pub(crate) output: GBuffer<U>,
}

/// The size of `T` in words.
pub(crate) const fn words_of<T>() -> u32 {
    (size_of::<T>() / 4) as u32
}
