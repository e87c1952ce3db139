//! The fields of a layout, which a program sees as variables.

use super::element::WgslType;
use super::handle::texel::TextureType;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) kind: FieldKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FieldKind {
    Buffer(WgslType),
    Uniform(WgslType),
    Length,
    Texture(TextureType),
    Sampler,
    /// A `Vec` or an `Option`, whose handles are not known from its type.
    Varying,
}
