use super::{Handle, HandleId};
use crate::layout::{Declarations, FieldKind, GLayout, Visitor};

/// A buffer's length, from [`GBuffer::length`](crate::GBuffer::length). Programs see it as
/// `var<uniform> name: u32`, whether the host or the GPU knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GLength {
    pub(crate) id: HandleId,
    pub(crate) stride: u32,
}

impl GLayout for GLength {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Length);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Length(*self));
    }
}
