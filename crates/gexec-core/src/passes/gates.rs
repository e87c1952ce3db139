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

#[cfg(test)]
mod tests {
    use crate::passes::testing::Sketch;
    use crate::trace::control::LoopBuilder;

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
        let (done, mut tests) = (sketch.is_set(words), LoopBuilder::new(&mut sketch.builder, 2));
        for _ in 0..2 {
            sketch.builder.naming.restart_group();
            let body = tests.add_iteration(&mut sketch.builder, done, 0).unwrap();
            sketch.within(body, |sketch| sketch.each("step", "a[i] += 1u;", &[words]));
        }
        tests.add_last_test(&mut sketch.builder, done, 0).unwrap();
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
