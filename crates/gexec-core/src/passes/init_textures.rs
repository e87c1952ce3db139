//! Clears each layer of each level of a transient texture before its first use.

use super::rewritten::Rewritten;
use crate::base::FastMap;
use crate::base::texture::Layers;
use crate::ir::{BlockId, Effect, Initially, Ir, Label, Op, OpId, OpOrigin, StoreId, Target};
use crate::schedule::Role;
use crate::trace::texture_moves;

/// Assumes a flat IR.
///
/// Leaves each layer that must read as zero with a clear before its first use, unless that use
/// overwrites it. So a pyramid whose levels are stored one after another needs none. The clear has
/// its place and its predicate by the same rules as the fill of a buffer in `init`.
pub(super) fn clear_textures(ir: &mut Ir, target: &Target) {
    let mut unused = UnusedLayers::new(ir);
    if unused.0.is_empty() {
        return;
    }
    Rewritten::rewrite(ir, |ir, op, ops| {
        let mut effects = ir.effects(&ir.ops[op]);
        // The layers that the op both reads and overwrites are first seen by the read.
        effects.sort_by_key(|effect| !effect.reads);
        for effect @ &Effect { store, reach, reads, .. } in &effects {
            let Some(layers) = reach.layers() else { continue };
            let first_used = unused.take(store, layers);
            if first_used.is_empty() || (!reads && ir.sure_overwrite(op, effect).is_some()) {
                continue;
            }
            let label = ir.labels.beside(ir.ops[op].label, "zero");
            for clear in clears(ir, target, label, store, first_used) {
                ops.hoist(clear, ir.cycle_depth(store));
            }
        }
        ops.push(ir, op);
    });
    // The layers of a result that no op uses.
    for store in ir.stores.ids() {
        let is_result = ir.stores[store].outlives_the_run();
        let Some(texture) = ir.stores[store].texture.filter(|_| is_result) else { continue };
        let of_level = |level| unused.take(store, Layers { level, first: 0, end: texture.layers });
        let layers = Vec::from_iter((0..texture.levels).flat_map(of_level));
        if !layers.is_empty() {
            let label = ir.labels.fresh_helper(None, "zero");
            let clears = clears(ir, target, label, store, layers);
            ir.blocks[BlockId::ROOT].ops.extend(clears);
        }
    }
}

/// The ops that zero these `layers` of `store`. They are in no block yet.
fn clears(
    ir: &mut Ir,
    target: &Target,
    label: Label,
    store: StoreId,
    layers: Vec<Layers>,
) -> Vec<OpId> {
    let (block, mut ops) = (ir.stores[store].block, Vec::new());
    for layers in layers {
        for kind in texture_moves::clear(ir, target, store, layers) {
            let op = Op::new(label, OpOrigin::Helper, kind, block, ir.blocks[block].enabled);
            ops.push(ir.ops.push(Op { role: Role::Prepare, ..op }));
        }
    }
    ops
}

/// For each level of each texture that must read as zero, whether each layer is still unused.
struct UnusedLayers(FastMap<(StoreId, u32), Vec<bool>>);

impl UnusedLayers {
    fn new(ir: &Ir) -> Self {
        let mut levels = FastMap::default();
        for (id, store) in ir.stores.iter() {
            if let (Some(texture), Initially::Zero) = (store.texture, store.initially) {
                let layers = vec![true; texture.layers as usize];
                levels.extend((0..texture.levels).map(|level| ((id, level), layers.clone())));
            }
        }
        Self(levels)
    }

    /// Notes a use of `layers`, and gives the ranges among them that had none before.
    fn take(&mut self, store: StoreId, layers: Layers) -> Vec<Layers> {
        let mut ranges: Vec<Layers> = Vec::new();
        let Some(is_unused) = self.0.get_mut(&(store, layers.level)) else { return ranges };
        for layer in layers.first..layers.end {
            if std::mem::take(&mut is_unused[layer as usize]) {
                match ranges.last_mut().filter(|range| range.end == layer) {
                    Some(range) => range.end += 1,
                    None => ranges.push(Layers { first: layer, end: layer + 1, ..layers }),
                }
            }
        }
        ranges
    }
}
