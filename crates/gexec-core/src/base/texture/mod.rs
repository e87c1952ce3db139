//! Textures as plain data.
//!
//! | Type | Says |
//! | --- | --- |
//! | [`TextureType`] | what a handle's Rust type says: the format, and how shaders see it |
//! | [`TextureShape`] | the size that the application asks for, or is told |
//! | [`TextureDesc`] | all that wgpu knows of a whole texture |
//! | [`Selection`] | the levels and layers that a handle asks for, whatever the texture has |
//! | [`ViewDesc`] | the levels and layers that those are in one texture |
//! | [`Layers`] | some layers of one level, by which hazards and taint are tracked |

mod desc;
mod selection;
mod shape;
mod ty;
mod view;

pub(crate) use desc::TextureDesc;
pub(crate) use selection::Selection;
pub use shape::TextureShape;
pub(crate) use ty::TextureType;
pub(crate) use view::{Layers, ViewDesc};
