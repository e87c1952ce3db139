//! A flat list of ops that a pass is rebuilding, in which it can put an op before an open cycle.

use crate::ir::{BlockId, Ir, OpId, OpKind};
use crate::schedule::CycleId;

#[derive(Default)]
pub(super) struct Rewritten {
    ops: Vec<OpId>,
    /// The cycles that have started and not ended, from the outside in, each with the index of its
    /// start in `ops`.
    open: Vec<(CycleId, usize)>,
}

impl Rewritten {
    /// Replaces each op of a flat `ir` with the ops that `rewrite` adds.
    pub(super) fn rewrite(ir: &mut Ir, mut rewrite: impl FnMut(&mut Ir, OpId, &mut Self)) {
        let mut this = Self::default();
        for op in std::mem::take(&mut ir.blocks[BlockId::ROOT].ops) {
            rewrite(ir, op, &mut this);
        }
        ir.blocks[BlockId::ROOT].ops = this.ops;
    }

    pub(super) fn push(&mut self, ir: &Ir, op: OpId) {
        match ir.ops[op].kind {
            OpKind::CycleStart(cycle) => self.open.push((cycle, self.ops.len())),
            OpKind::CycleEnd(_) => drop(self.open.pop()),
            _ => {}
        }
        self.ops.push(op);
    }

    /// Adds `op` as late as it can be while it lies in at most `depth` of the open cycles.
    pub(super) fn hoist(&mut self, op: OpId, depth: usize) {
        let index = self.open.get(depth).map_or(self.ops.len(), |&(_, start)| start);
        self.ops.insert(index, op);
        self.open.iter_mut().skip(depth).for_each(|(_, start)| *start += 1);
    }

    /// The open cycles from the outside in, each with the op that starts it.
    pub(super) fn open_cycles(
        &self,
    ) -> impl DoubleEndedIterator<Item = (CycleId, OpId)> + ExactSizeIterator {
        self.open.iter().map(|&(cycle, start)| (cycle, self.ops[start]))
    }
}
