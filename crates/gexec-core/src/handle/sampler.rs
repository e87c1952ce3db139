use super::{Handle, HandleId};
use crate::layout::{Declarations, FieldKind, GLayout, Visitor};

/// A sampler, which programs see as `sampler`.
pub struct GSampler {
    pub(crate) id: HandleId,
}

handle_traits!(GSampler, []);

impl GLayout for GSampler {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Sampler);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.leaf(Handle::Sampler(self.id));
    }
}
