//! Finds the ops whose writes nothing can see.

use crate::base::arena::{Arena, Id};
use crate::ir::{Ir, OpKind, Via};
use crate::schedule::live_steps;

/// Assumes a flat IR in which the stores of results outlive the run.
///
/// Leaves an op marked dead unless the application, a report or a live op sees what it writes, or
/// it accompanies a live op. The ends of a cycle are dead if all ops between them are.
pub(super) fn mark_dead_code(ir: &mut Ir) {
    let (ops, cycles) = ir.split_off_cycles(ir.live_ops());
    let steps = ir.steps(&ops, |effect| effect.via != Via::Log);
    for (step, &is_live) in live_steps(&steps, &ir.resources(), &cycles).iter() {
        ir.ops[ops[step.index()]].is_dead = !is_live;
    }
    let mut is_empty = Arena::filled(ir.cycles.len(), true);
    for range in cycles.iter() {
        is_empty[range.cycle] = ops[range.positions.clone()].iter().all(|&op| ir.ops[op].is_dead);
    }
    for op in ir.ops.values_mut() {
        if let OpKind::CycleStart(cycle) | OpKind::CycleEnd(cycle) = op.kind {
            op.is_dead = is_empty[cycle];
        }
    }
}

#[cfg(test)]
mod tests {

    use crate::passes::testing::Sketch;

    #[test]
    fn only_the_writes_that_can_be_seen_stay() {
        let mut sketch = Sketch::new();
        let (items, output) = (sketch.transient("items", 4), sketch.buffer("output", 4));
        sketch.each("overwritten", "a[i] = 1u;", &[items]);
        sketch.each("needed", "a[i] = 2u;", &[items]);
        sketch.each("read", "b[i] = a[i];", &[items, output]);
        sketch.each("too_late", "a[i] = 3u;", &[items]);
        sketch.assert_after(
            "dead_code",
            &["run needed(items) over 4", "run read(items, output) over 4"],
        );
    }

    #[test]
    fn a_gate_and_a_check_die_with_their_op() {
        let mut sketch = Sketch::new();
        let (source, unread) = (sketch.buffer("source", 4), sketch.counted_transient("unread", 2));
        let is_set = sketch.is_set(source);
        sketch.when(is_set, |sketch| sketch.push(source, unread));
        sketch.assert_after("dead_code", &[]);
    }
}
