//! Clears transient buffers before their first use. In checked mode, it also poisons what may hold anything.

use super::rewritten::Rewritten;
use crate::base::arena::Arena;
use crate::ir::{
    Amount, BlockId, Effect, Initially, Ir, Label, Op, OpId, OpKind, OpOrigin, Operand, Part,
    Store, StoreId, Value, Via, WordRange,
};
use crate::schedule::Role;

/// A NaN as `f32`, and past the end of any buffer as `u32` or `i32`.
const POISON: u32 = 0x7fff_dead;

/// Assumes a flat IR.
///
/// Leaves each transient that must read as zero with a fill before its first use, unless that use
/// overwrites all that can be seen of it. The fill has the predicate of the block that made the
/// transient, because the first use may be skipped while a later one is not. It comes before
/// each cycle that does not make the transient anew.
pub(super) fn initialise_transients(ir: &mut Ir, is_checked: bool) {
    let needs = |store: &Store| match store.initially {
        _ if store.texture.is_some() => Initially::AsItIs,
        Initially::Uninit if !is_checked => Initially::AsItIs,
        other => other,
    };
    let mut unprepared = Unprepared(ir.stores.values().map(needs).collect());
    if !is_checked && unprepared.0.values().all(|&needed| needed == Initially::AsItIs) {
        return;
    }
    Rewritten::rewrite(ir, |ir, op, ops| {
        let poisons = if is_checked { poison_promises(ir, op, &unprepared) } else { Vec::new() };
        for op in poisons.into_iter().chain([op]) {
            unprepared.prepare_for(ir, op, ops);
            ops.push(ir, op);
        }
    });
    // A result that no op uses.
    for store in ir.stores.ids() {
        if ir.stores[store].outlives_the_run() && unprepared.0[store] != Initially::AsItIs {
            let label = ir.labels.fresh_helper(None, unprepared.name(store));
            let fill = unprepared.prepare(ir, label, store, Value::ONE);
            ir.blocks[BlockId::ROOT].ops.extend(fill);
        }
    }
}

/// What each store still needs before it is used.
struct Unprepared(Arena<StoreId, Initially>);

impl Unprepared {
    fn name(&self, store: StoreId) -> &'static str {
        if self.0[store] == Initially::Zero { "zero" } else { "poison" }
    }

    /// Appends the fills of the stores that `op` is the first to use.
    fn prepare_for(&mut self, ir: &mut Ir, op: OpId, ops: &mut Rewritten) {
        let effects = ir.effects(&ir.ops[op]);
        for effect in &effects {
            let is_read = || effects.iter().any(|other| other.store == effect.store && other.reads);
            let is_needed = match self.0[effect.store] {
                Initially::AsItIs => continue,
                Initially::Zero if !is_read() => unwritten_items(ir, op, effect),
                _ => Value::ONE,
            };
            let label = ir.labels.beside(ir.ops[op].label, self.name(effect.store));
            if let Some(fill) = self.prepare(ir, label, effect.store, is_needed) {
                ops.hoist(fill, ir.cycle_depth(effect.store));
            }
        }
    }

    /// The fill that `store` needs, for the runs in which `is_needed` is not zero.
    fn prepare(
        &mut self,
        ir: &mut Ir,
        label: Label,
        id: StoreId,
        is_needed: Value,
    ) -> Option<OpId> {
        let store = &ir.stores[id];
        let (block, all_words) = (store.block, Amount::Host(ir.values.constant(store.bytes / 4)));
        let (words, word) = match std::mem::replace(&mut self.0[id], Initially::AsItIs) {
            _ if is_needed == Value::ZERO => return None,
            Initially::Zero => (store.visible_words.unwrap_or(all_words), 0),
            _ => (all_words, POISON),
        };
        let enabled = ir.values.product(ir.blocks[block].enabled, is_needed);
        let op = Op::new(label, OpOrigin::Helper, fill(id, words, word), block, enabled);
        Some(ir.ops.push(Op { role: Role::Prepare, ..op }))
    }
}

fn fill(store: StoreId, words: Amount, word: u32) -> OpKind {
    OpKind::Fill { destination: WordRange::new(store, words), pattern: word.to_ne_bytes().into() }
}

/// A value that is not zero in the runs in which a transient's first write, `effect`, leaves items
/// that can be seen.
fn unwritten_items(ir: &mut Ir, op: OpId, effect: &Effect) -> Value {
    let is_promised = match (&ir.ops[op].kind, effect.via) {
        (OpKind::Run(run), Via::Field(field)) => run.analysis.fields[field].declared_full,
        _ => false,
    };
    // For an empty counted transient, the promise covers every item that the program counts.
    let store = &ir.stores[effect.store];
    if is_promised && effect.overwrites == Some(Part::Counted) && store.growth_key.is_some() {
        return ir.survivors(op, &Effect { overwrites: Some(Part::All), ..*effect });
    }
    ir.survivors(op, effect)
}

/// The fills that poison what `op` promises to overwrite in transients. The op then no longer
/// counts as overwriting that, or the poison would be dead code.
fn poison_promises(ir: &mut Ir, op: OpId, unprepared: &Unprepared) -> Vec<OpId> {
    let OpKind::Run(run) = &mut ir.ops[op].kind else { return Vec::new() };
    if run.shader.spec.may_be_left_out {
        return Vec::new();
    }
    let mut fills = Vec::new();
    for (operand, facts) in run.operands.iter_mut().zip(&run.analysis.fields) {
        let Operand::Buffer(buffer) = operand else { continue };
        let store = &ir.stores[buffer.store];
        let is_transient = store.initially != Initially::AsItIs;
        let words = match buffer.overwrites.filter(|_| facts.declared_full && is_transient) {
            Some(Part::Words(words)) => words,
            // The program may set any length, so poison a counted buffer only before its first use.
            Some(Part::Counted)
                if store.growth_key.is_some() && unprepared.0[buffer.store] == Initially::Zero =>
            {
                Amount::Host(ir.values.constant(store.bytes / 4))
            }
            _ => continue,
        };
        buffer.overwrites = None;
        fills.push(fill(buffer.store, words, POISON));
    }
    let add = |fill| {
        let id = ir.add_helper(op, "poison", fill);
        ir.ops[id].role = Role::Prepare;
        id
    };
    fills.into_iter().map(add).collect()
}

#[cfg(test)]
mod tests {

    use crate::passes::testing::Sketch;

    #[test]
    fn a_transient_is_cleared_unless_its_first_use_overwrites_it() {
        let mut sketch = Sketch::new();
        let (updated, assigned) = (sketch.transient("updated", 4), sketch.transient("assigned", 4));
        sketch.each("both", "a[i] += 1u; b[i] = 2u;", &[updated, assigned]);
        sketch.assert_after(
            "init",
            &["fill updated[..4] with 0", "run both(updated, assigned) over 4"],
        );
    }

    #[test]
    fn an_overwrite_under_a_gate_needs_a_clear_outside_it() {
        let mut sketch = Sketch::new();
        let (flag, items) = (sketch.buffer("flag", 1), sketch.transient("items", 4));
        let is_set = sketch.is_set(flag);
        sketch.when(is_set, |sketch| sketch.each("assign", "a[i] = 2u;", &[items]));
        sketch.assert_after(
            "init",
            &[
                "s3 = gate flag[0] != 0",
                "fill items[..4] with 0",
                "run assign(items) over 4, if s3",
            ],
        );
    }
}
