//! Reads counts from their counters in place of their snapshots, where that gives the same number.

use crate::base::FastMap;
use crate::base::arena::Arena;
use crate::ir::{
    Address, Amount, GpuCount, Ir, OpId, OpKind, Operand, Part, STATUS, ScalarOp, StoreId,
    TaintedPart, Value, Values,
};
use crate::schedule::ResourceId;

/// Assumes a flat IR in which each op has its launch.
///
/// Leaves an op reading a snapshot only if the counter has been written since, or the op cannot bind
/// the counter. Equal snapshots are one. Those that have lost their readers are dead code.
pub(super) fn forward_counts(ir: &mut Ir) {
    if !ir.ops.values().any(|op| matches!(op.kind, OpKind::Scalar(ScalarOp::Snapshot { .. }))) {
        return;
    }
    let mut forwarder = Forwarder {
        taken: FastMap::default(),
        by_source: FastMap::default(),
        versions: Arena::filled(ir.resource_count(), 0),
        store_counts: Arena::filled(ir.resource_count(), 0),
    };
    ir.stores.values().for_each(|store| forwarder.store_counts[store.resource] += 1);
    let writes_of_cycles = ir.writes_of_cycles();
    for op in ir.live_ops() {
        // An earlier turn may have written whatever a cycle writes.
        if let OpKind::CycleStart(cycle) = ir.ops[op].kind {
            writes_of_cycles[cycle].iter().for_each(|&written| forwarder.versions[written] += 1);
        }
        let effects = ir.effects(&ir.ops[op]);
        let exclusive = effects.iter().filter(|effect| effect.is_exclusive);
        let exclusive = Vec::from_iter(exclusive.map(|effect| ir.stores[effect.store].resource));
        forwarder.note(ir, op);
        forwarder.forward(ir, op, &exclusive);
        for effect in effects.iter().filter(|effect| effect.writes) {
            forwarder.versions[ir.stores[effect.store].resource] += 1;
        }
    }
}

#[derive(Clone, Copy)]
struct Snapshot {
    source: GpuCount,
    /// The version of the source's resource when it was taken.
    version: u32,
    /// The first store that holds the same number: its own, or an earlier snapshot's.
    first: StoreId,
}

struct Forwarder {
    taken: FastMap<StoreId, Snapshot>,
    /// The snapshot of each count and version, among those that the host records under one value.
    by_source: FastMap<(GpuCount, u32, Value), StoreId>,
    /// How often each resource has been written so far.
    versions: Arena<ResourceId, u32>,
    /// How many stores each resource has.
    store_counts: Arena<ResourceId, u32>,
}

impl Forwarder {
    fn note(&mut self, ir: &mut Ir, op: OpId) {
        let OpKind::Scalar(ScalarOp::Snapshot { count: Amount::Gpu(count), into }) =
            ir.ops[op].kind
        else {
            return;
        };
        // A snapshot that one turn of a cycle leaves to the next is another one in each turn.
        if self.store_counts[ir.stores[into].resource] > 1 {
            return;
        }
        let source = self.through(count, ir).unwrap_or(count);
        let version = self.versions[ir.stores[source.address.store].resource];
        let first = *self.by_source.entry((source, version, ir.ops[op].enabled)).or_insert(into);
        self.taken.insert(into, Snapshot { source, version, first });
    }

    /// `count` in terms of the source of its snapshot, if that has not been written since.
    fn through(&self, count: GpuCount, ir: &mut Ir) -> Option<GpuCount> {
        let Snapshot { source, version, .. } = *self.taken.get(&count.address.store)?;
        let is_current = self.versions[ir.stores[source.address.store].resource] == version;
        is_current.then(|| compose(source, count, &mut ir.values))?
    }

    fn first(&self, store: StoreId) -> StoreId {
        self.taken.get(&store).map_or(store, |snapshot| snapshot.first)
    }

    fn forward(&self, ir: &mut Ir, op: OpId, exclusive: &[ResourceId]) {
        // The op leaves the IR meanwhile, so that both can be borrowed.
        let placeholder = OpKind::Materialize(STATUS);
        let mut kind = std::mem::replace(&mut ir.ops[op].kind, placeholder);
        let binds_any_word = matches!(kind, OpKind::Scalar(_));
        kind.for_each_count(|count| {
            let forwarded = self.through(*count, ir).filter(|GpuCount { address, .. }| {
                let store = &ir.stores[address.store];
                // Other ops bind a count as a uniform, from the start of its store.
                (binds_any_word || (address.word == 0 && store.can_be_uniform))
                    && !exclusive.contains(&store.resource)
            });
            let address = Address { store: self.first(count.address.store), ..count.address };
            *count = forwarded.unwrap_or(GpuCount { address, ..*count });
        });
        match &mut kind {
            OpKind::Run(run) => {
                for operand in &mut run.operands {
                    if let Operand::Length(snapshot) = operand {
                        *snapshot = self.first(*snapshot);
                    }
                }
            }
            OpKind::Scalar(ScalarOp::Check { taints, .. }) => self.taint_sources(taints),
            _ => {}
        }
        ir.ops[op].kind = kind;
    }

    /// A check that taints a snapshot must also taint what later ops read in its place.
    fn taint_sources(&self, taints: &mut Vec<TaintedPart>) {
        for tainted in taints.clone() {
            if let Some(&Snapshot { source, first, .. }) = self.taken.get(&tainted.store) {
                let Address { store, word } = source.address;
                taints.push(TaintedPart { store, part: Part::Word(word), ..tainted });
                taints.push(TaintedPart { store: first, ..tainted });
            }
        }
    }
}

/// `outer`, which reads a snapshot of `inner`, as one count if it can be written as one.
fn compose(inner: GpuCount, outer: GpuCount, values: &mut Values) -> Option<GpuCount> {
    if Amount::Gpu(inner).upper_bound(values) == outer.bound {
        return inner.scaled(outer.times, outer.per);
    }
    let bound = (!inner.is_scaled()).then(|| values.min(inner.bound, outer.bound))?;
    Some(GpuCount { address: inner.address, bound, ..outer })
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::Sketch;
    use crate::trace::memory;

    /// A program over a buffer whose length is in this `word` of a counter.
    fn counted_in(word: u32) -> Sketch {
        let mut sketch = Sketch::new();
        let counter = sketch.buffer("counter", 2);
        let items = sketch.counted("items", 8, counter, word);
        sketch.each("bump", "a[i] += 1u;", &[items]);
        sketch
    }

    #[test]
    fn a_program_reads_a_counter_that_it_can_bind() {
        counted_in(0).assert_after("dead_code", &["run bump(items) over min(counter[0], 8)"]);
        counted_in(1).assert_after(
            "dead_code",
            &["s3 = snapshot min(counter[1], 8)", "run bump(items) over min(s3[0], 8)"],
        );
    }

    #[test]
    fn a_snapshot_stays_if_its_counter_is_written_before_its_use() {
        let mut sketch = Sketch::new();
        let (counter, output) = (sketch.buffer("counter", 1), sketch.buffer("output", 8));
        let items = sketch.counted("items", 8, counter, 0);
        let indices = sketch.map("indices", items, "i");
        memory::fill(&mut sketch.builder, "clear", counter, &[0; 4]).unwrap();
        sketch.each("read", "b[i] = a[i];", &[indices, output]);
        sketch.assert_after(
            "dead_code",
            &[
                "s4 = snapshot min(counter[0], 8)",
                "fill counter[..1] with 0",
                "run read(map(items), output) over min(s4[0], 8)",
            ],
        );
    }
}
