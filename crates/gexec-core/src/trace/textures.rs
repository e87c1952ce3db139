//! Traces what is done with textures.

use wgpu::{Features, StorageTextureAccess, TextureUsages};

use crate::base::texture::{TextureDesc, ViewDesc};
use crate::shader::{Binding, BindingKind};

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
