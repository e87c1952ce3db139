//! The part of the `taps` pass that is about textures.

use super::taps::{Tap, TapKind, tapped_nodes};
use crate::base::error::{Error, Result};
use crate::base::handle::TextureHandle;
use crate::base::texture::{TextureDesc, ViewDesc};
use crate::ir::{BlockId, Initially, Ir, OpId, OpKind, Operand, StoreId, Target, TextureOperand};
use crate::schedule::Lifetime;
use crate::trace::texture_moves;

/// Fails if `tap` is of a texture that cannot be copied after each of its nodes.
pub(super) fn check(ir: &mut Ir, target: &Target, tap: &Tap) -> Result<()> {
    let TapKind::Texture { handle, first_seen } = tap.kind else { return Ok(()) };
    let invalid =
        |problem| Error::invalid(format!("tapping `{}.{}`", tap.node, tap.field), problem);
    let sink = TextureSink::new(ir, target, tap, handle, first_seen);
    let desc = *ir.stores[sink.store()].desc();
    // Nothing uses this trial, so it takes no memory.
    ir.stores[sink.store()].lifetime = Lifetime::Scratch;
    if let Some(problem) = texture_moves::why_not_cleared(&desc) {
        return Err(invalid(problem));
    }
    for node in tapped_nodes(ir, tap) {
        if tapped_texture(ir, node, tap).is_some_and(|from| alone(ir, target, from) != desc) {
            let problem = "its shape differs between iterations; tap one of them, as in `node[0]`";
            return Err(invalid(problem.to_owned()));
        }
        sink.copies(ir, target, node, tap).map_err(invalid)?;
    }
    Ok(())
}

/// Where the copies of one tap go. It is zero in a run in which no tapped node runs.
pub(super) struct TextureSink(TextureOperand);

impl TextureSink {
    pub(super) fn new(
        ir: &mut Ir,
        target: &Target,
        tap: &Tap,
        handle: TextureHandle,
        first_seen: TextureDesc,
    ) -> Self {
        let from = tapped_nodes(ir, tap).into_iter().find_map(|node| tapped_texture(ir, node, tap));
        let desc = from.map(|from| alone(ir, target, from));
        let desc = desc.unwrap_or(first_seen.with_all_usages(target.features));
        let id = ir.add_texture(desc, Initially::Zero, BlockId::ROOT);
        ir.stores[id].name = Some(format!("tapped texels of {}.{}", tap.node, tap.field).into());
        ir.stores[id].lifetime = Lifetime::Kept;
        Self(TextureOperand::new(id, ViewDesc::whole(handle.ty, &desc)))
    }

    pub(super) fn store(&self) -> StoreId {
        self.0.store
    }

    /// The ops that copy the tapped texture after `node`, or else what is wrong.
    pub(super) fn copies(
        &self,
        ir: &mut Ir,
        target: &Target,
        node: OpId,
        tap: &Tap,
    ) -> Result<Vec<OpKind>, String> {
        let Some(from) = tapped_texture(ir, node, tap) else { return Ok(Vec::new()) };
        texture_moves::copy(ir, target, ir.ops[node].block, [from, self.0])
    }
}

fn tapped_texture(ir: &Ir, node: OpId, tap: &Tap) -> Option<TextureOperand> {
    let TapKind::Texture { handle, .. } = tap.kind else { return None };
    match ir.ops[node].kind.operand(&tap.field)? {
        Operand::Texture(texture) => {
            let alone = texture.view.alone(ir.stores[texture.store].desc());
            alone.mismatch(handle.ty).is_none().then_some(texture)
        }
        _ => None,
    }
}

/// A new texture that holds just `view`.
fn alone(ir: &Ir, target: &Target, view: TextureOperand) -> TextureDesc {
    view.view.alone(ir.stores[view.store].desc()).with_all_usages(target.features)
}
