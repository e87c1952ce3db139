//! Each handle is a layout with one field.

use super::{Declarations, GLayout, Visitor};
use crate::base::FieldKind;
use crate::base::element::{GStruct, WgslType, stride_of};
use crate::base::handle::texel::Format;
use crate::base::handle::{
    GBuffer, GComparisonSampler, GLength, GSampler, GTexture, GUniform, Handle,
};
use crate::base::texture::TextureType;

impl<T: GStruct> GLayout for GBuffer<T> {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Buffer(WgslType::of::<T>()));
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Buffer { id: self.id, stride: stride_of::<T>() });
    }
}

impl GLayout for GLength {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Length);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Length(*self));
    }
}

impl<T: GStruct> GLayout for GUniform<T> {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Uniform(WgslType::of::<T>()));
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Uniform(self.id));
    }
}

impl<F: Format, const D: usize> GLayout for GTexture<F, D> {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Texture(TextureType::of::<F, D>()));
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Texture(self.untyped()));
    }
}

impl GLayout for GSampler {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Sampler);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Sampler(self.id));
    }
}

impl GLayout for GComparisonSampler {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::ComparisonSampler);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::ComparisonSampler(self.id));
    }
}
