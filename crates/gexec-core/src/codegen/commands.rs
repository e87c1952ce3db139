//! Finds the arguments of an op that is recorded between compute passes.

use super::bindings::first_word;
use super::{Arg, Dispatch, Node, UniformBinding, UniformId};
use crate::base::arena::Interner;
use crate::ir::{Command, Ir, Launch, OpId, Operand, TextureOperand, Value};

/// The node for the command `op`. It may add spare stores to `ir`.
pub(super) fn bind(
    ir: &mut Ir,
    op: OpId,
    uniforms: &mut Interner<UniformId, UniformBinding>,
) -> Node {
    let texture = |texture| (Operand::Texture(texture), 0);
    let operands = match ir.ops[op].kind.command().expect("the op is a command") {
        Command::Recorded(node) => {
            node.uses.iter().map(|used| (used.operand.clone(), used.uniform_bytes)).collect()
        }
        &Command::Clear(cleared) => vec![texture(cleared)],
        &Command::Copy { source, destination } => vec![texture(source), texture(destination)],
    };
    let arg = |(operand, uniform_bytes): (Operand, u64)| match operand {
        // wgpu takes no empty range, so a spare item stands in for a buffer that has room for none.
        Operand::Buffer(buffer) => {
            let bytes = buffer.capacity.max(1) * u64::from(buffer.stride);
            let store = match buffer.capacity {
                0 => ir.add_scratch(bytes, ir.ops[op].block),
                _ => buffer.store,
            };
            Arg::Buffer { store, offset: 0, bytes: ir.values.constant(bytes) }
        }
        Operand::Uniform(data) => {
            let bytes = uniform_bytes.next_multiple_of(16);
            Arg::Uniform(uniforms.intern(UniformBinding { data, bytes }))
        }
        Operand::Length(snapshot) => first_word(ir, snapshot),
        Operand::Texture(TextureOperand { store, view, .. }) => Arg::Texture { store, view },
        Operand::Sampler { id, .. } => Arg::Sampler(id),
    };
    let args = operands.into_iter().map(arg).collect();
    let (launch, enabled) = (Launch::Direct([Value::ONE; 3]), ir.ops[op].enabled);
    Node::new(op, None, None, Dispatch { args, launch, enabled })
}
