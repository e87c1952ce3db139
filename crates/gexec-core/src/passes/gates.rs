//! Turns `If` and `Loop` into predicates, because a command buffer cannot branch.
//!
//! A predicate has two sides. The host's is a value, and an op is not recorded while that is zero.
//! The GPU's is a flag that a scalar op writes. While it is zero, an op returns at once or is
//! launched with no workgroups.

use crate::ir::{BlockId, Ir, Op, OpId, OpKind, OpOrigin, ScalarOp, Value};

/// Assumes that the only ops that are no dispatches are `If` and `Loop`.
///
/// Leaves all ops in the root block, in the order written. Each still names the block whose
/// predicate it has, and each such block has its flag.
pub(super) fn flatten(ir: &mut Ir) {
    let mut flat = Vec::with_capacity(ir.ops.len());
    append_block(ir, BlockId::ROOT, &mut flat);
    ir.blocks[BlockId::ROOT].ops = flat;
    ir.is_flat = true;
}

fn append_block(ir: &mut Ir, block: BlockId, flat: &mut Vec<OpId>) {
    for op in std::mem::take(&mut ir.blocks[block].ops) {
        match &mut ir.ops[op].kind {
            &mut OpKind::If { condition, body } => {
                ir.blocks[body].flag = ir.blocks[block].flag;
                // A condition that the host decides is part of the body's `enabled` already.
                if condition.on_host(&mut ir.values).is_none() {
                    let flag = ir.add_scratch(4, block);
                    ir.blocks[body].flag = Some(flag);
                    ir.ops[op].kind = OpKind::Scalar(ScalarOp::OpenGate { condition, flag });
                    flat.push(op);
                }
                append_block(ir, body, flat);
            }
            OpKind::Loop { id, state, iterations } => {
                let (id, state, iterations) = (*id, *state, std::mem::take(iterations));
                // The host records a test if it recorded the iteration before it.
                let Op { label, mut enabled, .. } = ir.ops[op];
                for (index, test) in iterations.into_iter().enumerate() {
                    let may_go_on = test.body.map_or(Value::ZERO, |body| ir.blocks[body].enabled);
                    let is_first = index == 0;
                    let kind =
                        OpKind::Scalar(ScalarOp::LoopTest { id, state, test, is_first, may_go_on });
                    flat.push(ir.ops.push(Op::new(label, OpOrigin::Helper, kind, block, enabled)));
                    enabled = may_go_on;
                    if let Some(body) = test.body {
                        ir.blocks[body].flag = Some(state);
                        append_block(ir, body, flat);
                    }
                }
            }
            _ => flat.push(op),
        }
    }
}
