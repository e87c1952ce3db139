//! Turns `If` and `Iteration` into predicates, because a command buffer cannot branch.
//!
//! A predicate has two sides. The host's is a value, and an op is not recorded while that is zero.
//! The GPU's is a flag that a scalar op writes. While it is zero, an op returns at once or is
//! launched with no workgroups.

use crate::ir::{BlockId, Ir, OpId, OpKind, ScalarOp};

/// Assumes that the only ops that are no dispatches are `If`, `Iteration` and the ends of cycles.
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
        match ir.ops[op].kind {
            OpKind::If { condition, body } => {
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
            OpKind::Iteration { state, body } => {
                ir.blocks[body].flag = Some(state);
                append_block(ir, body, flat);
            }
            _ => flat.push(op),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::Sketch;

    #[test]
    fn a_gate_within_a_gate_opens_only_if_the_outer_one_is_open() {
        let mut sketch = Sketch::new();
        let (outer, inner) = (sketch.buffer("outer", 1), sketch.buffer("inner", 1));
        let conditions = [outer, inner].map(|words| sketch.is_set(words));
        sketch.when(conditions[0], |sketch| {
            sketch.when(conditions[1], |sketch| sketch.each("first", "a[i] += 1u;", &[inner]));
            sketch.each("second", "a[i] += 1u;", &[inner]);
        });
        sketch.assert_after(
            "gates",
            &[
                "s3 = gate outer[0] != 0",
                "s4 = gate inner[0] != 0, if s3",
                "run first(inner) over 1, if s4",
                "run second(inner) over 1, if s3",
            ],
        );
    }

    #[test]
    fn a_loop_has_a_test_before_each_iteration_and_one_after_the_last() {
        let mut sketch = Sketch::new();
        let words = sketch.buffer("words", 1);
        let done = sketch.is_set(words);
        sketch.repeat_until(2, done, |sketch, _| sketch.each("step", "a[i] += 1u;", &[words]));
        sketch.assert_after(
            "gates",
            &[
                "s2 = until words[0] != 0",
                "run loop/step(words) over 1, if s2 and 0 < limit",
                "s2 = until words[0] != 0, if 0 < limit",
                "run loop/step(words) over 1, if s2 and 1 < limit",
                "s2 = until words[0] != 0, if 1 < limit",
            ],
        );
    }
}
