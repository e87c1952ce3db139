//! The rules that the IR obeys between passes. A broken one is a bug in gexec.

use super::{BlockId, Effect, Initially, Ir, Linked, OpId, OpKind, Owner, ScalarOp, StoreId, Via};
use crate::base::arena::Arena;
use crate::schedule::Role;

/// The first rule that `ir` breaks, if any.
pub(crate) fn verify(ir: &Ir) -> Result<(), String> {
    let mut verifier = Verifier {
        ir,
        is_placed: Arena::filled(ir.ops.len(), false),
        is_written: Arena::filled(ir.stores.len(), false),
        is_snapshot: Arena::filled(ir.stores.len(), false),
    };
    verifier.block(BlockId::ROOT)?;
    ir.live_ops().into_iter().try_for_each(|op| match ir.ops[op].role {
        Role::Accompany(other) if !verifier.is_placed[other] || ir.ops[other].is_dead => {
            Err(verifier.broken(op, "accompanies an op that does not run"))
        }
        _ => Ok(()),
    })
}

struct Verifier<'a> {
    ir: &'a Ir,
    is_placed: Arena<OpId, bool>,
    is_written: Arena<StoreId, bool>,
    is_snapshot: Arena<StoreId, bool>,
}

impl Verifier<'_> {
    fn block(&mut self, block: BlockId) -> Result<(), String> {
        let mut open_cycles = Vec::new();
        for &id in &self.ir.blocks[block].ops {
            let op = &self.ir.ops[id];
            if std::mem::replace(&mut self.is_placed[id], true) {
                return Err(self.broken(id, "appears twice"));
            }
            let is_dispatch = op.kind.work().is_some()
                || matches!(op.kind, OpKind::Scalar(_) | OpKind::Command(_));
            if self.ir.is_flat && !is_dispatch && !op.kind.bounds_a_cycle() {
                return Err(self.broken(id, "is no dispatch, but the IR is flat"));
            }
            if !self.ir.is_flat && op.block != block {
                return Err(self.broken(id, "is not in the block whose predicate it has"));
            }
            match op.kind {
                OpKind::CycleStart(cycle) => open_cycles.push(cycle),
                OpKind::CycleEnd(cycle) if open_cycles.pop() != Some(cycle) => {
                    return Err(self.broken(id, "ends a cycle that is not the innermost one"));
                }
                _ => {}
            }
            match &op.kind {
                _ if op.is_dead => {}
                OpKind::Linked(linked) => self.members(id, linked)?,
                _ => self.effects(id)?,
            }
            op.kind.blocks().try_for_each(|inner| self.block(inner))?;
        }
        open_cycles.pop().map_or(Ok(()), |cycle| Err(format!("{cycle:?} has no end")))
    }

    fn members(&self, id: OpId, linked: &Linked) -> Result<(), String> {
        let is_member = |op: OpId| self.ir.ops[op].is_member && !self.ir.ops[op].is_dead;
        if !linked.members().all(is_member) {
            return Err(self.broken(id, "links an op that is dead, or is dispatched as well"));
        }
        let clashes = |effect| linked.effects.iter().any(|other| self.clash(effect, other));
        match linked.effects.iter().any(clashes) {
            true => Err(self.broken(id, "binds a resource twice, and once as writable")),
            false => Ok(()),
        }
    }

    fn effects(&mut self, id: OpId) -> Result<(), String> {
        let op = &self.ir.ops[id];
        let effects = self.ir.effects(op);
        for effect in &effects {
            let store = &self.ir.stores[effect.store];
            let is_helpers = store.owner == Owner::Plan
                && store.initially == Initially::AsItIs
                && store.own_buffer.is_none();
            let rule = if effect.reads && is_helpers && !self.is_written[effect.store] {
                "reads a helper's result before it is written"
            } else if effect.writes && self.is_snapshot[effect.store] {
                "writes a snapshot"
            } else if !self.is_snapshot[effect.store] && !self.ir.is_within(op.block, store.block) {
                "uses a store outside the block that made it"
            } else if effects.iter().any(|other| self.clash(effect, other)) {
                "binds a resource twice, and once as writable"
            } else {
                continue;
            };
            return Err(self.broken(id, &format!("{rule}: {:?}", effect.store)));
        }
        for effect in effects.iter().filter(|effect| effect.writes) {
            self.is_written[effect.store] = true;
        }
        if let OpKind::Scalar(ScalarOp::Snapshot { into, .. }) = op.kind {
            self.is_snapshot[into] = true;
        }
        Ok(())
    }

    fn clash(&self, exclusive: &Effect, other: &Effect) -> bool {
        // Until the `launch` pass copies them, an op may write the arguments that launch it.
        let is_not_bound = other.via == Via::Domain && other.reach == super::Part::All;
        exclusive.is_exclusive
            && !std::ptr::eq(exclusive, other)
            && !is_not_bound
            && exclusive.reach.conflicts_with(other.reach)
            && self.ir.stores[exclusive.store].resource == self.ir.stores[other.store].resource
    }

    fn broken(&self, op: OpId, rule: &str) -> String {
        format!("`{}` {rule}", self.ir.labels.path(self.ir.ops[op].label))
    }
}
