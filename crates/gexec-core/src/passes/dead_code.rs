//! Finds the ops whose writes nothing can see.

use crate::base::arena::Id;
use crate::ir::{Ir, Via};
use crate::schedule::live_steps;

/// Assumes a flat IR in which the stores of results outlive the run.
///
/// Leaves an op marked dead unless the application, a report or a live op sees what it writes, or
/// it accompanies a live op.
pub(super) fn mark_dead_code(ir: &mut Ir) {
    let ops = ir.live_ops();
    let steps = ir.steps(&ops, |effect| effect.via != Via::Log);
    for (step, &is_live) in live_steps(&steps, &ir.resources()).iter() {
        ir.ops[ops[step.index()]].is_dead = !is_live;
    }
}
