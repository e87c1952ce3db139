//! A segmented scan, as a scan of the whole buffer.

use gexec::{GBuffer, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::segmented as wgsl;

use super::Segments;
use super::headed::Headed;
use crate::marks::Marks;
use crate::operator::Operator;
use crate::stock::output_like;
use crate::tiles::{Builder, Shape, Tiles, is_wide};

#[derive(Clone, Copy, GLayout)]
struct Scan<T> {
    input: GBuffer<T>,
    marks: GBuffer<u32>,
    output: GBuffer<T>,
}

pub(super) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    is_inclusive: bool,
    (input, heads): Segments<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    graph.require_len(heads, input)?;
    let output = output_like(graph, given, input)?;
    if operator.needs_fixed_order || is_wide::<Headed<T>>(graph) {
        // Two kernels then read the marks, and must agree on them.
        graph.materialize(heads)?;
    }
    let describe = |builder: Builder<Headed<T>, Scan<T>>| {
        Marks::flags(heads)
            .declare(builder)
            .constant("IS_INCLUSIVE", is_inclusive)
            .helpers(wgsl::LOADS)
            .helpers(gexec_shaders::scan::STORE)
            .helpers(wgsl::SCAN)
            .overwrites("output")
    };
    let kernel = Tiles {
        name: "tiles",
        operator: &Headed::operator(operator),
        shape: Shape::of_scan::<Headed<T>>(graph),
        tile_scan: gexec_shaders::shared::ROWS,
        // The output is the shorter of the two after an overflow.
        over: output.length(),
        capacity: graph.capacity(input)?,
        layout: Scan { input, marks: heads, output },
        reaches: &[],
        describe: &describe,
    };
    kernel.add(graph).map(|()| output)
}
