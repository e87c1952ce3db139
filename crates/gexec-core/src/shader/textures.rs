//! Checks a program's textures against what its WGSL does with them.

use naga::{ImageClass, ImageDimension, ScalarKind, StorageAccess, TypeInner};
use wgpu::{StorageTextureAccess, TextureViewDimension};

use super::text::ProgramText;
use super::{Form, Spec};
use crate::base::FieldKind;
use crate::base::error::{Error, Result};
use crate::base::texture::TextureType;
use crate::wgsl::names;

/// Refuses a store to a texture that cannot be declared as a storage texture, or that a map reads.
pub(super) fn check_stores(program: &str, spec: &Spec, text: &ProgramText) -> Result<()> {
    for field in &spec.fields {
        let FieldKind::Texture(ty) = field.kind else { continue };
        let problem = match (text.storage_access(&names::escaped(&field.name)), spec.form) {
            (None, _) => None,
            (_, Form::Map { .. }) => {
                Some("a map can only read a texture; store to it in an `each` program".to_owned())
            }
            (Some("atomic"), _) if !has_atomics(ty) => Some(format!(
                "{:?} has no atomics; use `R32Uint`, `R32Sint` or `R64Uint`",
                ty.format
            )),
            _ => ty.why_not_storable(),
        };
        if let Some(problem) = problem {
            return Err(Error::layout(program, &field.name, problem));
        }
    }
    Ok(())
}

fn has_atomics(ty: TextureType) -> bool {
    use wgpu::TextureFormat::{R32Sint, R32Uint, R64Uint};
    matches!(ty.format, R32Uint | R32Sint | R64Uint)
}

/// The ways in which a whole shader can declare a texture of type `ty`, for an error.
pub(super) fn declarations_of(ty: TextureType) -> String {
    match ty.why_not_storable() {
        Some(_) => format!("`{}`", ty.sampled_wgsl()),
        None => format!("`{}` or `{}`", ty.sampled_wgsl(), ty.storage_wgsl("write")),
    }
}

/// `ty` as a shader binds it whose variable has the type `declared`, or `None` if they disagree.
pub(super) fn as_declared(ty: TextureType, declared: &TypeInner) -> Option<TextureType> {
    let TypeInner::Image { dim, arrayed, class } = *declared else { return None };
    let view = match (dim, arrayed) {
        (ImageDimension::D1, false) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, false) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
        _ => return None,
    };
    let is_depth = ty.format.has_depth_aspect();
    let agrees = match class {
        ImageClass::Sampled { kind, multi } => {
            let own_kind = match ty.scalar() {
                "f32" => ScalarKind::Float,
                "i32" => ScalarKind::Sint,
                _ => ScalarKind::Uint,
            };
            kind == own_kind && multi == ty.is_multisampled
        }
        ImageClass::Depth { multi } => is_depth && multi == ty.is_multisampled,
        // naga and wgpu give the formats the same names.
        ImageClass::Storage { format, .. } => {
            format!("{format:?}") == format!("{:?}", ty.format) && !ty.is_multisampled
        }
        ImageClass::External => false,
    };
    let is_depth_as_float = is_depth && matches!(class, ImageClass::Sampled { .. });
    (agrees && view == ty.view).then_some(TextureType { is_depth_as_float, ..ty })
}

pub(super) fn access_of(access: StorageAccess) -> StorageTextureAccess {
    match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
        _ if access.contains(StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
        (true, true) => StorageTextureAccess::ReadWrite,
        (true, false) => StorageTextureAccess::ReadOnly,
        (false, _) => StorageTextureAccess::WriteOnly,
    }
}
