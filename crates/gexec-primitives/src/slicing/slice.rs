use std::ops::Range;

use gexec::{GBuffer, GExecution, GLength, GProgram, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;
use gexec_shaders::slicing as wgsl;

use crate::stock::{fits_one_binding, length_of, output_like, stock, stock_into};

/// A copy of the items whose indices are in `range`. Its ends are numbers, or any other [`Size`]s,
/// on the host or on the GPU.
///
/// Both ends are clamped to the items, and a range that ends before it starts is empty.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(slice(1..3).apply(&gpu, &[5, 6, 7, 8])?, [6, 7]);
/// assert_eq!(slice(3..usize::MAX).apply(&gpu, &[5, 6, 7, 8])?, [8]);
/// # Ok::<(), gexec::Error>(())
/// ```
pub fn slice<T: GStruct>(range: Range<impl Into<Size>>) -> GExecution<(), GBuffer<T>> {
    let (start, end) = (range.start.into(), range.end.into());
    stock("slice", move |graph, items| add_range(graph, items, start..end, None))
}

/// [`slice()`] on `(items, output)`.
pub fn slice_into<T: GStruct>(
    range: Range<impl Into<Size>>,
) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    let (start, end) = (range.start.into(), range.end.into());
    stock_into("slice", move |graph, (items, output)| {
        add_range(graph, items, start..end, Some(output))
    })
}

/// A copy of the first `len` items, or of all if there are fewer. `len` is a number, or any other
/// [`Size`].
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(compact("x > 5").then(take(2)).apply(&gpu, &[5, 6, 7, 8])?, [6, 7]);
/// # Ok::<(), gexec::Error>(())
/// ```
pub fn take<T: GStruct>(len: impl Into<Size>) -> GExecution<(), GBuffer<T>> {
    let len = len.into();
    stock("take", move |graph, items| {
        let len = length_of(graph, len.min(items))?;
        add_first(graph, items, len, None)
    })
}

/// [`take`] on `(items, output)`.
pub fn take_into<T: GStruct>(
    len: impl Into<Size>,
) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    let len = len.into();
    stock_into("take", move |graph, (items, output)| {
        let len = length_of(graph, len.min(items))?;
        add_first(graph, items, len, Some(output))
    })
}

#[derive(Clone, Copy, GLayout)]
struct Slicing<T> {
    items: GBuffer<T>,
    start: GLength,
    output: GBuffer<T>,
}

/// As many of the first items as `len` has. There must be that many.
pub(crate) fn add_first<T: GStruct>(
    graph: &mut Graph<'_>,
    items: GBuffer<T>,
    len: GBuffer<u32>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let start = length_of(graph, 0)?.length();
    let output = output_like(graph, given, len)?;
    // Only a program that plainly reads its own item can take it from a buffer past a binding.
    let source = if fits_one_binding(graph, items)? { wgsl::SLICE } else { wgsl::FIRST };
    add(graph, source, Slicing { items, start, output })
}

fn add_range<T: GStruct>(
    graph: &mut Graph<'_>,
    items: GBuffer<T>,
    range: Range<Size>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    // A start past the items leaves the output empty, so only the end needs clamping.
    let (start, end) = (length_of(graph, range.start)?, length_of(graph, range.end.min(items))?);
    let len = length_of(graph, Size::from(end) - range.start)?;
    let output = output_like(graph, given, len)?;
    add(graph, wgsl::SLICE, Slicing { items, start: start.length(), output })
}

fn add<T: GStruct>(graph: &mut Graph<'_>, source: &str, layout: Slicing<T>) -> Result<GBuffer<T>> {
    let program = GProgram::<(), Slicing<T>>::each("items", |layout| layout.output, source)?;
    Ok(graph.add(program, layout)?.output)
}
