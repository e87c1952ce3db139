//! Copies what a buffer or a texture holds just after a node into an extra result.

use std::collections::HashMap;

use super::texture_taps::TextureSink;
use crate::base::handle::{Handle, HandleId, TextureHandle};
use crate::base::texture::TextureDesc;
use crate::ir::{
    Address, Amount, BlockId, Export, ExportedBuffer, GpuCount, Initially, Ir, Label, OpId, OpKind,
    OpOrigin, Operand, Part, ScalarOp, StoreId, Target, Value, WordRange,
};
use crate::schedule::Lifetime;

/// A field of a node, by names that hold however often the execution is traced.
#[derive(Clone, Debug)]
pub(crate) struct Tap {
    /// The handle that reads it.
    pub(crate) id: HandleId,
    pub(crate) kind: TapKind,
    pub(crate) node: String,
    pub(crate) field: String,
    /// Which of the nodes that loops have made under this name, or else all.
    pub(crate) iteration: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TapKind {
    Buffer {
        stride: u32,
    },
    /// `first_seen` is the texture that the tap is if the node is no longer in the plan.
    Texture {
        handle: TextureHandle,
        first_seen: TextureDesc,
    },
}

/// Assumes that the IR has its blocks, and that no cycle holds a node of which one iteration is tapped.
///
/// Leaves one result for each of `taps`, after the execution's own. Its length is on the GPU, and
/// starts each run at zero. That length and the items are written under the node's own predicate,
/// so a tap holds what the last iteration that ran left, or nothing.
pub(super) fn add_taps(ir: &mut Ir, target: &Target, taps: &[Tap]) {
    for tap in taps {
        let mut copies: HashMap<OpId, Vec<OpId>> = HashMap::new();
        match tap.kind {
            TapKind::Buffer { stride } => {
                let sink = Sink::new(ir, tap, stride);
                for node in tapped_nodes(ir, tap) {
                    let from = tapped_buffer(ir, node, tap);
                    copies.extend(from.map(|from| (node, sink.feed(ir, node, from))));
                }
                sink.export(ir, tap.id);
            }
            TapKind::Texture { handle, first_seen } => {
                let sink = TextureSink::new(ir, target, tap, handle, first_seen);
                for node in tapped_nodes(ir, tap) {
                    let kinds = sink.copies(ir, target, node, tap).expect("the tap was checked");
                    let ops = kinds.into_iter().map(|kind| ir.add_helper(node, "tap", kind));
                    copies.insert(node, ops.collect());
                }
                ir.results.push((Handle::Texture(handle), Export::Texture(sink.store())));
            }
        }
        for block in ir.blocks.ids() {
            ir.rewrite_block(block, |_, op, ops| {
                ops.push(op);
                ops.extend(copies.remove(&op).into_iter().flatten());
            });
        }
    }
}

/// The ops after which `tap` copies.
pub(super) fn tapped_nodes(ir: &Ir, tap: &Tap) -> Vec<OpId> {
    let mut has_the_name: HashMap<Label, bool> = HashMap::new();
    let mut nodes = if tap.iteration.is_some() { ir.unrolled_ops() } else { ir.all_ops() };
    nodes.retain(|&op| {
        let (label, is_node) = (ir.ops[op].label, ir.ops[op].origin == OpOrigin::User);
        is_node && *has_the_name.entry(label).or_insert_with(|| ir.labels.path(label) == tap.node)
    });
    match tap.iteration {
        Some(iteration) => nodes.get(iteration).copied().into_iter().collect(),
        None => nodes,
    }
}

/// The items of a store that a tap copies.
#[derive(Clone, Copy)]
struct Items {
    store: StoreId,
    length: Amount,
    stride: u32,
}

fn tapped_buffer(ir: &Ir, node: OpId, tap: &Tap) -> Option<Items> {
    let words = |store, range: &WordRange| Items { store, length: range.words, stride: 4 };
    match (&ir.ops[node].kind, &*tap.field) {
        (kind @ (OpKind::Run(_) | OpKind::Command(_)), name) => {
            let Operand::Buffer(buffer) = kind.operand(name)? else { return None };
            // The node may have changed the length.
            let length = buffer.counter.map_or(buffer.length, Amount::Gpu);
            Some(Items { store: buffer.store, length, stride: buffer.stride })
        }
        (OpKind::Copy { source, destination }, "source") => Some(words(*source, destination)),
        (OpKind::Copy { destination, .. } | OpKind::Fill { destination, .. }, _) => {
            Some(words(destination.store, destination))
        }
        _ => None,
    }
}

/// Where the copies of one tap go.
struct Sink {
    items: StoreId,
    counter: Address,
    stride: u32,
}

impl Sink {
    fn new(ir: &mut Ir, tap: &Tap, stride: u32) -> Self {
        let [items, counter] = [("items", 0), ("length", 4)].map(|(part, bytes)| {
            let id = ir.add_scratch(bytes, BlockId::ROOT);
            let store = &mut ir.stores[id];
            store.name = Some(format!("tapped {part} of {}.{}", tap.node, tap.field).into());
            store.lifetime = Lifetime::Kept;
            id
        });
        ir.stores[counter].initially = Initially::Zero;
        Self { items, counter: Address::start_of(counter), stride }
    }

    /// The ops that copy `from` after `node`.
    fn feed(&self, ir: &mut Ir, node: OpId, from: Items) -> Vec<OpId> {
        ir.stores[self.items].bytes = ir.stores[self.items].bytes.max(ir.stores[from.store].bytes);
        let mut ops = Vec::new();
        let length = match from.length {
            Amount::Host(_) => from.length,
            Amount::Gpu(_) => {
                let into = ir.add_scratch(4, ir.ops[node].block);
                let snapshot = ScalarOp::Snapshot { count: from.length, into };
                ops.push(ir.add_helper(node, "keep length", OpKind::Scalar(snapshot)));
                let bound = from.length.upper_bound(&mut ir.values);
                Amount::Gpu(GpuCount::new(Address::start_of(into), bound))
            }
        };
        let mut in_items_of = |stride: u32| match length {
            Amount::Host(items) => Amount::Host(ir.values.scale(items, from.stride, stride)),
            Amount::Gpu(count) => {
                Amount::Gpu(count.scaled(from.stride, stride).expect("a snapshot is not scaled"))
            }
        };
        let (count, words) = (in_items_of(self.stride), in_items_of(4));
        let store_length = ScalarOp::StoreCount { count, into: self.counter };
        ops.push(ir.add_helper(node, "tap length", OpKind::Scalar(store_length)));
        // The copy covers all of the tap that can be seen.
        let destination = WordRange { store: self.items, words, part: Part::All };
        ops.push(ir.add_helper(node, "tap", OpKind::Copy { source: from.store, destination }));
        ops
    }

    fn export(&self, ir: &mut Ir, id: HandleId) {
        let buffer = ExportedBuffer {
            store: self.items,
            stride: self.stride,
            capacity: ir.stores[self.items].bytes / u64::from(self.stride),
            length: Value::ZERO,
            counter: Some(self.counter),
        };
        ir.results.push((Handle::Buffer { id, stride: self.stride }, Export::Buffer(buffer)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::testing::Sketch;

    fn tapped_loop(iteration: Option<usize>) -> Sketch {
        let mut sketch = Sketch::new();
        let items = sketch.buffer("items", 8);
        for _ in 0..2 {
            sketch.builder.naming.restart_group();
            sketch.each("bump", "a[i] += 1u;", &[items]);
        }
        let (node, field) = ("bump".to_owned(), "a".to_owned());
        sketch.options.taps.push(Tap {
            id: HandleId::new(0),
            kind: TapKind::Buffer { stride: 4 },
            node,
            field,
            iteration,
        });
        sketch
    }

    #[test]
    fn a_tap_of_one_iteration_is_fed_once_and_is_a_result() {
        let ir = tapped_loop(Some(0)).assert_after(
            "taps",
            &[
                "run bump(items) over 8",
                "tapped length of bump.a[0] = 8",
                "copy items to tapped items of bump.a[..8]",
                "run bump(items) over 8",
            ],
        );
        assert!(matches!(
            ir.results[..],
            [(_, Export::Buffer(ExportedBuffer { capacity: 8, .. }))]
        ));
    }

    #[test]
    fn only_the_last_copy_that_is_sure_to_run_stays() {
        tapped_loop(None).assert_after(
            "dead_code",
            &[
                "run bump(items) over 8",
                "run bump(items) over 8",
                "tapped length of bump.a[0] = 8",
                "copy items to tapped items of bump.a[..8]",
            ],
        );
    }
}
