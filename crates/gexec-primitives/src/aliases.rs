//! Refuses outputs that share memory, for programs that write keys and values in separate kernels.
//!
//! One kernel that binds them all is refused by the graph. Separate ones would each be accepted,
//! and one would overwrite what the other needs. So a node over no items binds them together.

use gexec::{GBuffer, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;

use crate::sort::Pairs;

#[derive(Clone, Copy, GLayout)]
struct Outputs {
    key_output: GBuffer<u32>,
    value_output: GBuffer<u32>,
    value_input: GBuffer<u32>,
}

/// Fails with `Error::Aliased` if two of these buffers are the same resource.
pub(crate) fn require_distinct<K: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    (key_output, value_output): Pairs<K, V>,
    value_input: Option<GBuffer<V>>,
) -> Result<()> {
    let program = GProgram::<(), Outputs>::builder("outputs")
        .over(|_, _| 0)
        .constant("HAS_INPUT", value_input.is_some())
        .each(gexec_shaders::shared::BIND_OUTPUTS)?;
    let layout = Outputs {
        key_output: key_output.cast(),
        value_output: value_output.cast(),
        value_input: value_input.unwrap_or(value_output).cast(),
    };
    graph.add(program, layout).map(drop)
}
