//! The fields of a layout, which a program sees as variables.

use super::element::WgslType;
use super::texture::TextureType;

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
    ComparisonSampler,
    /// A `Vec` or an `Option`, whose handles are not known from its type.
    Varying,
}

impl FieldKind {
    pub(crate) fn is_texture_or_sampler(&self) -> bool {
        matches!(self, Self::Texture(_) | Self::Sampler | Self::ComparisonSampler)
    }
}
