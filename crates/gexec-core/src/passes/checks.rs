//! Checks each counter against the capacities that it counts for, wherever it may have grown.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use crate::base::arena::Id;
use crate::ir::{
    Address, Amount, BlockId, Buffer, BufferId, Effect, ExcessId, GpuCount, Initially, Ir, OpId,
    OpKind, Owner, Part, ScalarOp, StoreId, TaintedAs, TaintedPart, Value,
};
use crate::schedule::{ResourceId, Role};

/// Assumes that the IR has its blocks.
///
/// Leaves a `Check` after each write that may take a counter past a capacity, and in place of each
/// `CountBy`. A check leaves the counter as it is, so that later pushes add to the capacity that
/// the report asks for. A `Clamp` at the end lowers it, so that it is safe in draw arguments.
pub(super) fn add_overflow_checks(ir: &mut Ir) {
    let mut checker = Checker::default();
    for buffer in ir.stores.values().filter_map(|store| store.own_buffer) {
        checker.watch(ir, buffer);
    }
    let has_views = ir.ops.values().any(|op| matches!(op.kind, OpKind::CountBy(_)));
    if checker.watched.is_empty() && !has_views {
        return;
    }
    checker.block(ir, BlockId::ROOT);
    checker.add_clamps(ir);
}

#[derive(Default)]
struct Checker {
    /// The counted buffers that can be used now, by the resource of their counter.
    watched: HashMap<ResourceId, Vec<BufferId>>,
    /// The stores that have been written so far.
    written: HashSet<StoreId>,
    /// Each counter and capacity that have been compared, with the first op that does so.
    compared: IndexMap<(Address, u64), (OpId, Option<ExcessId>)>,
}

impl Checker {
    /// Starts to check `id`, unless it is not counted or an equal buffer is checked already.
    fn watch(&mut self, ir: &Ir, id: BufferId) -> Option<BufferId> {
        let identity =
            |buffer: Buffer| (buffer.store, buffer.stride, buffer.capacity, buffer.counter());
        let buffer = ir.buffers[id];
        let watched = self.watched.entry(ir.stores[buffer.counter()?.store].resource).or_default();
        let equal = watched.iter().find(|&&other| identity(ir.buffers[other]) == identity(buffer));
        equal.copied().or_else(|| {
            watched.push(id);
            Some(id)
        })
    }

    fn unwatch(&mut self, ir: &Ir, id: BufferId) {
        let resource = ir.stores[counter_of(ir, id).store].resource;
        self.watched.entry(resource).or_default().retain(|&other| other != id);
    }

    fn block(&mut self, ir: &mut Ir, block: BlockId) {
        let mut views = Vec::new();
        ir.rewrite_block(block, |ir, op, ops| match ir.ops[op].kind {
            OpKind::CountBy(view) => {
                views.push(view);
                let watched = self.watch(ir, view).expect("a view from `counted_by` is counted");
                let counter = counter_of(ir, view).store;
                if ir.stores[counter].initially != Initially::Zero
                    || self.written.contains(&counter)
                {
                    ops.push(self.check(ir, op, watched));
                }
            }
            OpKind::If { .. } | OpKind::Iteration { .. } => {
                ir.ops[op].kind.blocks().for_each(|body| self.block(ir, body));
                ops.push(op);
            }
            _ => {
                ops.push(op);
                self.check_writes(ir, op, ops);
            }
        });
        if block != BlockId::ROOT {
            views.into_iter().for_each(|view| self.unwatch(ir, view));
        }
    }

    fn check_writes(&mut self, ir: &mut Ir, writer: OpId, ops: &mut Vec<OpId>) {
        let mut counted: IndexSet<BufferId> = IndexSet::new();
        for effect in ir.effects(&ir.ops[writer]).iter().filter(|effect| effect.writes) {
            self.written.insert(effect.store);
            let watched = self.watched.get(&ir.stores[effect.store].resource).into_iter().flatten();
            counted
                .extend(watched.filter(|&&buffer| may_reach(ir, effect, counter_of(ir, buffer))));
        }
        for buffer in counted {
            if may_overflow(ir, writer, buffer) {
                let check = self.check(ir, writer, buffer);
                ir.ops[check].role = Role::Accompany(writer);
                ops.push(check);
            }
            // A loop may make a view in each iteration. If all stayed, each write to the counter
            // would need a check for each earlier iteration.
            let store = &ir.stores[ir.buffers[buffer].store];
            let is_view = store.own_buffer != Some(buffer);
            if is_view && !store.outlives_the_run() && store.last_mention <= Some(writer.index()) {
                self.unwatch(ir, buffer);
            }
        }
    }

    fn check(&mut self, ir: &mut Ir, anchor: OpId, id: BufferId) -> OpId {
        let (buffer, counter) = (ir.buffers[id], counter_of(ir, id));
        let items = Part::Words(Amount::Host(ir.values.constant(buffer.bytes() / 4)));
        let taints = vec![
            TaintedPart { store: buffer.store, part: items, kind: TaintedAs::Truncated },
            TaintedPart {
                store: counter.store,
                part: Part::Word(counter.word),
                kind: TaintedAs::Counter,
            },
        ];
        let is_view = ir.stores[buffer.store].own_buffer != Some(id);
        let excess = is_view.then(|| ir.status.excess(counter, buffer.capacity));
        let check = ScalarOp::Check {
            needed: Amount::Gpu(GpuCount::unbounded(counter, &mut ir.values)),
            found: Amount::Host(ir.values.constant(buffer.capacity)),
            fault: ir.overflow_of(id),
            excess,
            taints,
        };
        let check = ir.add_helper(anchor, "check overflow", OpKind::Scalar(check));
        self.compared.entry((counter, buffer.capacity)).or_insert((check, excess));
        check
    }

    fn add_clamps(mut self, ir: &mut Ir) {
        let watched = self
            .watched
            .values()
            .flatten()
            .map(|&id| (counter_of(ir, id), ir.buffers[id].capacity));
        let watched: HashSet<_> = watched.collect();
        // The least capacity comes first, while its counter is still as its check found it.
        self.compared.sort_by_key(|&(_, capacity), _| capacity);
        for ((counter, capacity), (check, excess)) in self.compared {
            if ir.stores[counter.store].block != BlockId::ROOT {
                continue;
            }
            // The counter of a view that has ended may since have been put to another use.
            let only_if_at = excess.filter(|_| !watched.contains(&(counter, capacity)));
            let clamp =
                ScalarOp::Clamp { counter, capacity: ir.values.constant(capacity), only_if_at };
            let op = ir.add_helper(check, "clamp length", OpKind::Scalar(clamp));
            (ir.ops[op].block, ir.ops[op].enabled) = (BlockId::ROOT, Value::ONE);
            ir.blocks[BlockId::ROOT].ops.push(op);
        }
    }
}

fn counter_of(ir: &Ir, buffer: BufferId) -> Address {
    ir.buffers[buffer].counter().expect("only counted buffers are checked")
}

/// Whether `effect`, which is on the resource of `counter`, may be on that word. Two imports of
/// one resource may overlap anywhere, but two of the plan's own stores never hold it at once.
fn may_reach(ir: &Ir, effect: &Effect, counter: Address) -> bool {
    match effect.reach {
        _ if effect.store != counter.store && ir.stores[counter.store].owner == Owner::Plan => {
            false
        }
        Part::Word(word) if effect.store == counter.store => word == counter.word,
        _ => true,
    }
}

fn may_overflow(ir: &mut Ir, writer: OpId, buffer: BufferId) -> bool {
    match &ir.ops[writer].kind {
        OpKind::Run(run) => !run.shader.spec.never_overflows,
        OpKind::Scalar(ScalarOp::Clamp { .. }) => false,
        OpKind::Fill { pattern, .. } => pattern.iter().any(|&byte| byte != 0),
        &OpKind::Scalar(ScalarOp::StoreCount { count, .. }) => {
            let most = count.upper_bound(&mut ir.values);
            ir.values.as_constant(most).is_none_or(|most| most > ir.buffers[buffer].capacity)
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::Sketch;
    use crate::trace::{lengths, memory};

    #[test]
    fn a_push_checks_each_buffer_of_its_counter_and_no_other() {
        let mut sketch = Sketch::new();
        let (source, words) = (sketch.buffer("source", 10), sketch.buffer("words", 2));
        let pushed = sketch.counted("pushed", 8, words, 0);
        sketch.counted("beside", 4, words, 0);
        sketch.counted("unrelated", 2, words, 1);
        sketch.push(source, pushed);
        sketch.assert_after(
            "checks",
            &[
                "s6 = snapshot min(words[0], 8)",
                "run push(source, pushed) over 10",
                "check words[0] <= 8",
                "check words[0] <= 4",
                "clamp words[0] to 4",
                "clamp words[0] to 8",
            ],
        );
    }

    #[test]
    fn clearing_a_counter_needs_no_check() {
        let mut sketch = Sketch::new();
        let words = sketch.buffer("words", 1);
        sketch.counted("items", 8, words, 0);
        memory::fill(&mut sketch.builder, "clear", words, &[0; 4]).unwrap();
        sketch.assert_after("checks", &["fill words[..1] with 0"]);
    }

    #[test]
    fn a_view_is_checked_only_within_its_block() {
        let mut sketch = Sketch::new();
        let (items, words) = (sketch.buffer("items", 8), sketch.buffer("words", 1));
        let (is_set, counter) = (sketch.is_set(items), sketch.address(words, 0));
        sketch.when(is_set, |sketch| {
            lengths::counted_by(&mut sketch.builder, items, counter);
        });
        sketch.each("reuse", "a[i] = 100u;", &[words]);
        sketch.assert_after(
            "checks",
            &[
                "if items[0] != 0:",
                "    check words[0] <= 8",
                "run reuse(words) over 1",
                "clamp words[0] to 8 if it overflowed",
            ],
        );
    }
}
