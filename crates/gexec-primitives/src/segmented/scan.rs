use gexec::{GBuffer, GStruct, Graph, Result};
use gexec_derive::GLayout;

use super::Segments;
use super::headed::Kernel;
use crate::marks::Marks;
use crate::operator::Operator;
use crate::stock::output_like;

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
    let kernel = Kernel {
        operator,
        marks: Marks::flags(heads),
        // The output is the shorter of the two after an overflow.
        over: output.length(),
        capacity: graph.capacity(input)?,
        layout: Scan { input, marks: heads, output },
        counted: None,
    };
    kernel.add(graph, |builder| {
        builder
            .constant("IS_INCLUSIVE", is_inclusive)
            .helpers(gexec_shaders::scan::STORE)
            .helpers(gexec_shaders::segmented::SCAN)
            .overwrites("output")
    })?;
    Ok(output)
}
