//! Handles: small `Copy` names for resources that a region or a graph owns.

/// Implements the traits of a handle without asking them of its type parameters. A handle is
/// compared by its `id`, and by any further field that is named last.
macro_rules! handle_traits {
    ($name:ident $(<$($param:ident),*>)?, [$($generics:tt)*] $(, $field:ident)?) => {
        impl<$($generics)*> Clone for $name $(<$($param),*>)? {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> Copy for $name $(<$($param),*>)? {}

        impl<$($generics)*> PartialEq for $name $(<$($param),*>)? {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id $(&& self.$field == other.$field)?
            }
        }

        impl<$($generics)*> Eq for $name $(<$($param),*>)? {}

        impl<$($generics)*> std::hash::Hash for $name $(<$($param),*>)? {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
                $(self.$field.hash(state);)?
            }
        }

        impl<$($generics)*> std::fmt::Debug for $name $(<$($param),*>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}(#{})", stringify!($name), self.id.serial)
            }
        }
    };
}

mod buffer;
mod length;
mod sampler;
pub mod texel;
mod texture;
mod uniform;

pub use buffer::GBuffer;
pub use length::GLength;
pub use sampler::{GComparisonSampler, GSampler};
pub use texture::GTexture;
pub(crate) use texture::TextureHandle;
pub use uniform::GUniform;

use super::next_serial;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HandleId {
    pub(crate) region: u64,
    pub(crate) serial: u64,
}

impl HandleId {
    pub(crate) fn new(region: u64) -> Self {
        Self { region, serial: next_serial() }
    }
}

/// Any handle, without its Rust type. `stride` is the item size of this view of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Handle {
    Buffer { id: HandleId, stride: u32 },
    Length(GLength),
    Uniform(HandleId),
    Texture(TextureHandle),
    Sampler(HandleId),
    ComparisonSampler(HandleId),
}

impl Handle {
    pub(crate) fn id(self) -> HandleId {
        match self {
            Self::Buffer { id, .. }
            | Self::Uniform(id)
            | Self::Sampler(id)
            | Self::ComparisonSampler(id) => id,
            Self::Texture(texture) => texture.id,
            Self::Length(length) => length.id,
        }
    }
}
