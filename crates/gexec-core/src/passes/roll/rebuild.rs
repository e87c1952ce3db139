//! Makes the IR anew without the later turns of its cycles, and all that only those used.

use super::Rolled;
use super::ids::{IdVisitor, visit_op, visit_shape, visit_store};
use super::uses::Uses;
use crate::base::FastMap;
use crate::base::arena::{Arena, Id};
use crate::ir::{
    Block, BlockId, Buffer, BufferId, Export, Ir, Op, OpId, OpKind, OpOrigin, Owner, Requirement,
    StoreId, Value, Values,
};

/// `ops` are those of `ir`, which have been taken out of it.
pub(super) fn rebuild(
    ir: &mut Ir,
    ops: Arena<OpId, Op>,
    rolled: &Rolled,
    uses: &Uses,
    in_first_iterations: &Arena<Value, Value>,
) {
    let requirements = distinct_requirements(ir, in_first_iterations);
    let (old_stores, old_blocks) = (std::mem::take(&mut ir.stores), std::mem::take(&mut ir.blocks));
    let mut renamer = Renamer {
        stores: Arena::filled(old_stores.len(), None),
        blocks: Arena::filled(old_blocks.len(), None),
        ops: Arena::default(),
        old_buffers: std::mem::take(&mut ir.buffers),
        buffers: Arena::default(),
        values: ir.values.emptied(),
        old_values: &ir.values,
    };
    for (id, store) in old_stores.ids().zip(old_stores.into_values()) {
        let is_used = store.owner != Owner::Plan || uses.of_store[id].is_some();
        if is_used && rolled.stand_ins[id].is_none() {
            renamer.stores[id] = Some(ir.stores.push(store));
        }
    }
    for (id, stand_in) in rolled.stand_ins.iter() {
        if let Some(stand_in) = *stand_in {
            renamer.stores[id] = renamer.stores[stand_in];
        }
    }
    for (id, block) in old_blocks.iter() {
        if uses.holders[id].is_none_or(|holder| !rolled.is_dropped[holder]) {
            let mut block = Block { ops: Vec::new(), ..*block };
            block.parent.iter_mut().for_each(|parent| renamer.block(parent));
            renamer.value(&mut block.enabled);
            renamer.blocks[id] = Some(ir.blocks.push(block));
        }
    }

    // The new ops are in the order written, as the traced ones are.
    for (index, op) in ops.into_values().enumerate() {
        let block = op.block;
        for end in rolled.ends_before.get(&index).into_iter().flatten() {
            let kind = end.kind();
            let enabled = old_blocks[block].enabled;
            ir.ops.push(Op::new(op.label, OpOrigin::Helper, kind, block, enabled));
        }
        renamer.ops.push(ir.ops.next_id());
        if !rolled.is_dropped[index] {
            ir.ops.push(op);
        }
    }
    renamer.ops.push(ir.ops.next_id());
    for id in ir.ops.ids() {
        let op = &mut ir.ops[id];
        if let OpKind::CycleStart(_) | OpKind::CycleEnd(_) = op.kind {
            renamer.block(&mut op.block);
            renamer.value(&mut op.enabled);
        } else {
            visit_op(op, &mut renamer);
        }
        ir.blocks[op.block].ops.push(id);
    }

    for store in ir.stores.values_mut() {
        visit_store(store, &mut renamer);
        let renamed = |count: usize| renamer.ops[OpId::from_index(count)].index();
        store.last_mention = store.last_mention.map(renamed);
    }
    for cycle in ir.cycles.values_mut() {
        renamer.value(&mut cycle.turns);
        cycle.state.iter_mut().for_each(|state| renamer.store(state));
    }
    for (_, export) in &mut ir.results {
        match export {
            Export::Buffer(buffer) => {
                renamer.store(&mut buffer.store);
                renamer.value(&mut buffer.length);
                buffer.counter.iter_mut().for_each(|counter| renamer.store(&mut counter.store));
            }
            Export::Texture(store) => renamer.store(store),
            Export::Region | Export::Uniform(_) => {}
        }
    }
    for mut requirement in requirements {
        let Requirement { needed, found, enabled, .. } = &mut requirement;
        [needed, found, enabled].into_iter().for_each(|value| renamer.value(value));
        let required = ir.status.require(requirement, &mut renamer.values, &ir.labels);
        required.expect("tracing has accepted the same requirement");
    }
    (ir.buffers, ir.values) = (renamer.buffers, renamer.values);
    ir.drop_unused_resources();
}

/// Takes the requirements out of `ir`, but for those that an earlier iteration makes too.
fn distinct_requirements(
    ir: &mut Ir,
    in_first_iterations: &Arena<Value, Value>,
) -> Vec<Requirement> {
    let mut kept: FastMap<[Value; 3], Vec<Value>> = FastMap::default();
    let mut requirements = ir.status.take_requirements();
    requirements.retain(|&Requirement { needed, found, enabled, .. }| {
        let earlier = kept.entry([needed, found, in_first_iterations[enabled]]).or_default();
        let is_new = !earlier.iter().any(|&other| ir.values.is_implied_by(other, enabled));
        if is_new {
            earlier.push(enabled);
        }
        is_new
    });
    requirements
}

/// Replaces the ids of the traced IR with those of the new one.
struct Renamer<'a> {
    stores: Arena<StoreId, Option<StoreId>>,
    blocks: Arena<BlockId, Option<BlockId>>,
    /// An op that is dropped has the id of the next one that stays.
    ops: Arena<OpId, OpId>,
    old_buffers: Arena<BufferId, Buffer>,
    buffers: Arena<BufferId, Buffer>,
    old_values: &'a Values,
    values: Values,
}

impl IdVisitor for Renamer<'_> {
    fn store(&mut self, id: &mut StoreId) {
        *id = self.stores[*id].expect("a store that is named stays, or has a stand-in");
    }

    /// Each buffer is named once: by its store, or by the op that makes it a view.
    fn buffer(&mut self, id: &mut BufferId) {
        let mut buffer = self.old_buffers[*id];
        self.store(&mut buffer.store);
        visit_shape(&mut buffer, self);
        *id = self.buffers.push(buffer);
    }

    fn value(&mut self, value: &mut Value) {
        *value = self.values.import(self.old_values, *value);
    }

    fn block(&mut self, id: &mut BlockId) {
        *id = self.blocks[*id].expect("what stays lies in a block that stays");
    }

    fn op(&mut self, id: &mut OpId) {
        *id = self.ops[*id];
    }
}
