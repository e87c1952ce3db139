//! Declaring a node that the application records.

use std::fmt;
use std::sync::Arc;

use super::{Graph, nodes};
use crate::base::element::GStruct;
use crate::base::error::Result;
use crate::base::handle::GBuffer;
use crate::front::layout::{GLayout, Visitor};
use crate::front::resources::{Recorder, Resources};
use crate::ir::{Operand, UniformData};
use crate::trace::recorded::{self, Access, Declaration};
use crate::trace::run::Argument;

impl<'a> Graph<'a> {
    /// Starts a node that the application records itself, such as a render pass. `name` is what
    /// errors, explanations and profiles call it.
    pub fn node(&mut self, name: &str) -> NodeBuilder<'_, 'a> {
        NodeBuilder { graph: self, name: name.to_owned(), layouts: Vec::new() }
    }
}

/// Declares what a node that the application records reads and writes. It starts with
/// [`Graph::node`] and ends with [`record`](Self::record).
///
/// The node is ordered, culled, explained and profiled by what it declares, so it must declare all
/// that it shares with other nodes. Each method can be called any number of times.
///
/// ```
/// # use gexec_core::*;
/// let copy = GExecution::build(|graph, _, input: GBuffer<u32>| {
///     let output = graph.transient::<u32>(2)?;
///     graph.node("copy").reads(&input).overwrites(&output).record(move |encoder, resources| {
///         let (from, to) = (resources.buffer(input)?, resources.buffer(output)?);
///         encoder.copy_buffer_to_buffer(from.buffer(), from.offset(), to.buffer(), to.offset(), 8);
///         Ok(())
///     })?;
///     Ok(output)
/// });
/// assert_eq!(copy.apply(&Gpu::request().block_on()?, &[5, 6, 7])?, [5, 6]);
/// # Ok::<(), Error>(())
/// ```
#[must_use = "the node is added by `record`"]
pub struct NodeBuilder<'g, 'a> {
    graph: &'g mut Graph<'a>,
    name: String,
    layouts: Vec<(Access, Visitor)>,
}

impl NodeBuilder<'_, '_> {
    /// It binds or copies the handles of `layout`, and changes none of them.
    pub fn reads(self, layout: &impl GLayout) -> Self {
        self.with(Access::Reads, layout)
    }

    /// It changes the buffers and textures of `layout`, and may read them or leave parts as they are.
    /// An attachment that a pass loads is updated.
    pub fn updates(self, layout: &impl GLayout) -> Self {
        self.with(Access::Updates, layout)
    }

    /// It replaces every texel of the textures of `layout`, and every item within the length of its
    /// buffers, before it reads any. An attachment that a pass clears and stores is overwritten. A
    /// transient then needs no clearing first.
    pub fn overwrites(self, layout: &impl GLayout) -> Self {
        self.with(Access::Overwrites, layout)
    }

    /// It reads `buffer` as a vertex buffer.
    ///
    /// A transient gets the usage for this, as it does for indices and indirect arguments. A buffer of
    /// the region must have it from [`add_usages`](crate::GBufferRegion::add_usages).
    pub fn vertices<T: GStruct>(self, buffer: GBuffer<T>) -> Self {
        self.with(Access::Vertices, &buffer)
    }

    /// It reads `buffer` as an index buffer.
    pub fn indices<T: GStruct>(self, buffer: GBuffer<T>) -> Self {
        self.with(Access::Indices, &buffer)
    }

    /// It draws or dispatches from the arguments in `buffer`.
    pub fn indirect<T: GStruct>(self, buffer: GBuffer<T>) -> Self {
        self.with(Access::Indirect, &buffer)
    }

    /// Like [`indirect`](Self::indirect), with the promise that the node changes nothing if all
    /// arguments that are declared in this way are zero.
    ///
    /// Only such a node can be under a [`when`](Graph::when) or in a
    /// [`repeat_until`](Graph::repeat_until) that the GPU decides. It is then always recorded, and gets
    /// a copy of `buffer` that is zero where the gate is closed.
    pub fn gated_indirect<T: GStruct>(self, buffer: GBuffer<T>) -> Self {
        self.with(Access::GatedIndirect, &buffer)
    }

    /// Adds the node. Each run calls `record` with its encoder, outside any pass, and with the wgpu
    /// resources behind the declared handles.
    ///
    /// An error from `record` ends the run. If that was being [encoded](crate::GPlan::encode), drop the
    /// encoder: it holds a part of the run, and submitting it taints all that the plan writes.
    pub fn record(
        self,
        record: impl Fn(&mut wgpu::CommandEncoder, &Resources<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let Self { graph, name, layouts } = self;
        let (tracer, mut after_writes) = (&mut graph.tracer, Vec::new());
        let (label, mut declarations) = (tracer.builder.label(&name), Vec::new());
        for (access, layout) in layouts {
            for (handle, field) in layout.handles.into_iter().zip(layout.names) {
                let name = distinct_name(&field, access, &declarations);
                let argument = nodes::field_argument(tracer, handle, &name, label)?;
                let uniform_bytes = match &argument {
                    Argument::Other(Operand::Uniform(UniformData::Bytes(bytes))) => bytes.len(),
                    Argument::Other(Operand::Uniform(_)) => {
                        tracer.region.uniform_bytes(handle.id())?.len()
                    }
                    _ => size_of::<u32>(),
                } as u64;
                declarations.push(Declaration { handle, name, access, argument, uniform_bytes });
            }
            if access.writes() {
                after_writes.extend(layout.steps);
            }
        }
        let recorder = Arc::new(Recorder(Box::new(record)));
        recorded::add(&mut tracer.builder, label, recorder, &declarations)?;
        after_writes.into_iter().try_for_each(|(_, step)| graph.nested(step))
    }

    fn with(mut self, access: Access, layout: &impl GLayout) -> Self {
        self.layouts.push((access, Visitor::with_names(layout)));
        self
    }
}

/// What errors, explanations and taps call a declared `field`. One that has no name of its own is
/// called after its `access`.
fn distinct_name(field: &str, access: Access, earlier: &[Declaration]) -> Arc<str> {
    let stem = match access {
        _ if field != "data" && !field.starts_with('_') => field,
        Access::Reads => "input",
        Access::Updates | Access::Overwrites => "output",
        Access::Vertices => "vertices",
        Access::Indices => "indices",
        Access::Indirect | Access::GatedIndirect => "arguments",
    };
    let (mut name, mut ordinal) = (stem.to_owned(), 1);
    while earlier.iter().any(|other| *other.name == name) {
        ordinal += 1;
        name = format!("{stem}_{ordinal}");
    }
    name.into()
}

impl fmt::Debug for NodeBuilder<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeBuilder").field(&self.name).finish()
    }
}
