//! Traces a node that the application records, from the accesses that it declares.
//!
//! The GPU cannot skip such a node. Under a gate on the GPU it therefore gets a copy of its indirect
//! arguments. The copy is made outside the gate and written inside it, so it stays zero if that is
//! closed.

use std::any::Any;
use std::sync::Arc;

use super::run::{self, Argument};
use super::{Builder, View, memory};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::next_serial;
use crate::ir::{
    Amount, BlockId, BufferOperand, Command, DeclaredUse, Initially, Label, OpKind, OpOrigin,
    Operand, Part, RecordedNode, StoreId, WordRange,
};

/// What a node declares that it does with a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Reads,
    Updates,
    Overwrites,
    Vertices,
    Indices,
    Indirect,
    GatedIndirect,
}

impl Access {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Updates | Self::Overwrites)
    }

    fn usages(self) -> wgpu::BufferUsages {
        match self {
            Self::Vertices => wgpu::BufferUsages::VERTEX,
            Self::Indices => wgpu::BufferUsages::INDEX,
            Self::Indirect | Self::GatedIndirect => wgpu::BufferUsages::INDIRECT,
            Self::Reads | Self::Updates | Self::Overwrites => wgpu::BufferUsages::empty(),
        }
    }
}

/// One declared handle, with what it stands for.
pub(crate) struct Declaration {
    pub(crate) handle: Handle,
    pub(crate) name: Arc<str>,
    pub(crate) access: Access,
    pub(crate) argument: Argument,
    pub(crate) uniform_bytes: u64,
}

/// Appends the node. `recorder` is the application's closure.
pub(crate) fn add(
    builder: &mut Builder,
    label: Label,
    recorder: Arc<dyn Any + Send + Sync>,
    declarations: &[Declaration],
) -> Result<()> {
    if let Some(problem) = flaw(builder, declarations) {
        return Err(Error::invalid(format!("node `{}`", builder.ir.labels.path(label)), problem));
    }
    let mut uses = Vec::from_iter(declarations.iter().map(|each| declared_use(builder, each)));
    // What the node reads under another declaration must still be there when it starts.
    let resource = |used: &DeclaredUse| store_of(used).map(|id| builder.ir.stores[id].resource);
    for index in 0..uses.len() {
        let is_read = |other: &DeclaredUse| {
            let overlaps = match (&other.operand, &uses[index].operand) {
                (Operand::Texture(a), Operand::Texture(b)) => a.view.overlaps(b.view),
                _ => true,
            };
            other.reads && overlaps && resource(other) == resource(&uses[index])
        };
        uses[index].reads = uses.iter().any(is_read);
    }
    let outermost_gate = builder.ir.gated_blocks_around(builder.block).last();
    if let Some(outside) = outermost_gate.and_then(|gate| builder.ir.blocks[gate].parent) {
        for (used, declaration) in uses.iter_mut().zip(declarations) {
            if let (Access::GatedIndirect, Operand::Buffer(arguments)) =
                (declaration.access, &mut used.operand)
            {
                gate_arguments(builder, arguments, outside)?;
                used.is_gated_copy = true;
            }
        }
    }
    let node = Command::Recorded(RecordedNode { serial: next_serial(), recorder, uses });
    builder.append_node(builder.op(label, OpOrigin::User, OpKind::Command(Box::new(node))))
}

/// Why the node cannot be added here, with the cure.
fn flaw(builder: &Builder, declarations: &[Declaration]) -> Option<String> {
    let store = |declaration: &Declaration| match declaration.argument {
        Argument::Buffer(view) => Some(&builder.ir.stores[builder.buffer(view).store]),
        Argument::Other(Operand::Texture(texture)) => Some(&builder.ir.stores[texture.store]),
        _ => None,
    };
    let written =
        || declarations.iter().filter(|each| each.access.writes() && store(each).is_some());
    let gated = || declarations.iter().filter(|each| each.access == Access::GatedIndirect);
    let is_written = |arguments: &&Declaration| {
        let resource = |each| store(each).map(|store| store.resource);
        written().any(|other| resource(other) == resource(arguments))
    };
    if written().next().is_none() {
        let problem = "it declares no buffer or texture that it writes, so it would never run; \
                       import its target, and declare that with `updates` or `overwrites`";
        return Some(problem.to_owned());
    }
    if let Some(arguments) = gated().find(is_written) {
        let name = &arguments.name;
        return Some(format!("it writes its gated arguments `{name}`; write them in another node"));
    }
    let gate = builder.ir.gated_blocks_around(builder.block).next()?;
    if gated().next().is_none() {
        let problem = "it is under a `when` or in a `repeat_until` that the GPU decides, and the GPU \
                       cannot skip recorded commands; draw only from arguments that are declared \
                       with `gated_indirect`, or use a flag that the host decides";
        return Some(problem.to_owned());
    }
    let outlives_the_gate = |each: &&Declaration| {
        each.access == Access::Overwrites
            && store(each).is_some_and(|store| !builder.ir.is_within(store.block, gate))
    };
    written().find(outlives_the_gate).map(|each| {
        format!(
            "it would overwrite `{}` even if the GPU closed its gate; load that attachment and \
             declare it with `updates`, or make it inside the gate",
            each.name
        )
    })
}

fn declared_use(builder: &mut Builder, declaration: &Declaration) -> DeclaredUse {
    let Declaration { handle, ref name, access, ref argument, uniform_bytes } = *declaration;
    let is_overwritten = access == Access::Overwrites;
    let operand = match argument.clone() {
        Argument::Buffer(view) => Operand::Buffer(buffer_operand(builder, view, is_overwritten)),
        Argument::Length(view) => {
            let length = builder.length(view);
            run::as_uniform(builder, length)
        }
        Argument::Other(Operand::Texture(mut texture)) => {
            texture.is_overwritten = is_overwritten;
            Operand::Texture(texture)
        }
        Argument::Other(operand) => operand,
    };
    // A uniform or a length in a layout that is written is only read.
    let writes = access.writes() && matches!(operand, Operand::Buffer(_) | Operand::Texture(_));
    let (name, reads, usages) = (name.clone(), !(writes && is_overwritten), access.usages());
    DeclaredUse {
        handle,
        name,
        operand,
        reads,
        writes,
        usages,
        is_gated_copy: false,
        uniform_bytes,
    }
}

fn buffer_operand(builder: &mut Builder, view: View, is_overwritten: bool) -> BufferOperand {
    let (buffer, length) = (builder.buffer(view), builder.length(view));
    let words = builder.words(view);
    BufferOperand {
        store: buffer.store,
        stride: view.stride,
        capacity: builder.capacity(view),
        length,
        counter: builder.counter(view),
        reach: if buffer.counter().is_some() {
            builder.all_items(view)
        } else {
            Part::Words(words)
        },
        overwrites: is_overwritten.then(|| memory::range_of(builder, view, words).part),
    }
}

fn store_of(used: &DeclaredUse) -> Option<StoreId> {
    match used.operand {
        Operand::Buffer(buffer) => Some(buffer.store),
        Operand::Texture(texture) => Some(texture.store),
        _ => None,
    }
}

/// Points `arguments` at a copy that is made in the block `outside`, and written in the current one.
fn gate_arguments(
    builder: &mut Builder,
    arguments: &mut BufferOperand,
    outside: BlockId,
) -> Result<()> {
    let bytes = arguments.capacity * u64::from(arguments.stride);
    let copy = builder.ir.add_scratch(bytes, outside);
    builder.ir.stores[copy].initially = Initially::Zero;
    let words = match arguments.reach {
        Part::Words(words) => words,
        _ => Amount::Host(builder.ir.values.constant(bytes / 4)),
    };
    let kind = OpKind::Copy { source: arguments.store, destination: WordRange::new(copy, words) };
    let label = builder.helper_label("gate arguments");
    let op = builder.op(label, OpOrigin::Helper, kind);
    let work = op.kind.work().expect("a copy has work");
    run::append_checked(builder, op, work)?;
    (arguments.store, arguments.counter) = (copy, None);
    Ok(())
}
