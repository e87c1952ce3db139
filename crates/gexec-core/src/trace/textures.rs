//! Traces what is done with textures.

use wgpu::{Features, StorageTextureAccess, TextureUsages};

use super::{Builder, texture_moves};
use crate::base::error::{Error, Result};
use crate::base::texture::{TextureDesc, ViewDesc};
use crate::ir::{Initially, OpOrigin, StoreId, TextureOperand};
use crate::shader::{Binding, BindingKind};

/// A texture of the plan's own that reads as zero until it is written.
pub(crate) fn transient(builder: &mut Builder, texture: TextureDesc) -> Result<StoreId> {
    if let Some(problem) = texture_moves::why_not_cleared(&texture) {
        return Err(Error::invalid(builder.place("transient_texture"), problem));
    }
    Ok(builder.ir.add_texture(texture, Initially::Zero, builder.block))
}

/// Whether two operands share a texel.
pub(crate) fn overlap(builder: &Builder, a: TextureOperand, b: TextureOperand) -> bool {
    let resource = |texture: TextureOperand| builder.ir.stores[texture.store].resource;
    resource(a) == resource(b) && a.view.overlaps(b.view)
}

/// Appends a node called `name` for each level, which copies the first of `textures` to the second.
pub(crate) fn copy(builder: &mut Builder, name: &str, textures: [TextureOperand; 2]) -> Result<()> {
    let mut label = builder.label(name);
    let node = |builder: &Builder| builder.ir.labels.path(label);
    if overlap(builder, textures[0], textures[1]) {
        let [first, second] = ["source", "destination"].map(str::to_owned);
        return Err(Error::Aliased { node: node(builder), first, second });
    }
    let copies = texture_moves::copy(&mut builder.ir, &builder.target, builder.block, textures)
        .map_err(|problem| Error::invalid(format!("node `{}`", node(builder)), problem))?;
    for (level, copy) in copies.into_iter().enumerate() {
        if level > 0 {
            label = builder.label(name);
        }
        builder.append_node(builder.op(label, OpOrigin::User, copy))?;
    }
    Ok(())
}

/// Why `binding` cannot take this `view` of the texture `whole`, with the cure.
pub(super) fn why_not_bound(
    whole: &TextureDesc,
    view: ViewDesc,
    binding: &Binding,
    features: Features,
) -> Option<String> {
    let is_atomic =
        matches!(binding.kind, BindingKind::StorageTexture(_, StorageTextureAccess::Atomic));
    if is_atomic && !features.contains(Features::TEXTURE_ATOMIC) {
        // The pipeline's error names the feature.
        return None;
    }
    let needed = binding.texture_usages();
    if needed.contains(TextureUsages::STORAGE_BINDING) && view.levels > 1 {
        let levels = view.levels;
        return Some(format!("a program stores to one level, not {levels}; pass its `level(n)`"));
    }
    why_not_usable(whole, needed, features)
}

/// What to tell the application if `texture` lacks some of the `needed` usages.
fn why_not_usable(
    texture: &TextureDesc,
    needed: TextureUsages,
    features: Features,
) -> Option<String> {
    let TextureDesc { format, usages, .. } = *texture;
    if usages.contains(needed) {
        None
    } else if texture.with_all_usages(features).usages.contains(needed) {
        Some(format!("the texture has the usages {usages:?}; create it with {needed:?}"))
    } else {
        Some(format!(
            "it needs {needed:?}, which this device does not promise for such a texture of \
             {format:?}; use another format, or import a texture that has that usage"
        ))
    }
}
