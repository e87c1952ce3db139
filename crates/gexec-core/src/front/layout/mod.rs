//! Layouts: structs of handles whose field names are WGSL variable names.

mod declarations;
mod handles;
mod region;
mod visitor;

pub use declarations::Declarations;
pub use visitor::Visitor;

use crate::base::FieldKind;

/// A handle, or a struct, tuple or array of layouts. Derive it with `#[derive(GLayout)]`.
///
/// A program sees each handle as a variable named after its field. Nested names join with `_`
/// (`jobs_items`), the parts of a tuple or array are `_0`, `_1` and so on, and a bare handle is
/// `data`. A `Vec` or `Option` of layouts serves executions, but cannot be bound to a program.
///
/// A hand-written implementation lists the same fields in the same order in both methods, and
/// can also [contribute WGSL](Declarations::wgsl) and a [step](Visitor::after_write) to the
/// programs that use it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a layout",
    note = "a layout is a handle such as `GBuffer<T>`, a tuple of layouts, or a struct of them with `#[derive(GLayout)]`"
)]
pub trait GLayout: Clone + Send + Sync + 'static {
    /// Lists the fields' names and types.
    fn declare(declarations: &mut Declarations);

    /// Lists the fields' values.
    fn visit(&self, visitor: &mut Visitor);
}

impl GLayout for () {
    fn declare(_: &mut Declarations) {}

    fn visit(&self, _: &mut Visitor) {}
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),+))*) => {$(
        impl<$($part: GLayout),+> GLayout for ($($part,)+) {
            fn declare(declarations: &mut Declarations) {
                $(declarations.field::<$part>(stringify!($index));)+
            }

            fn visit(&self, visitor: &mut Visitor) {
                $(visitor.field(stringify!($index), &self.$index);)+
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

fn visit_all<L: GLayout>(parts: &[L], visitor: &mut Visitor) {
    for (index, part) in parts.iter().enumerate() {
        visitor.field(&index.to_string(), part);
    }
}

impl<L: GLayout, const N: usize> GLayout for [L; N] {
    fn declare(declarations: &mut Declarations) {
        for index in 0..N {
            declarations.field::<L>(&index.to_string());
        }
    }

    fn visit(&self, visitor: &mut Visitor) {
        visit_all(self, visitor);
    }
}

impl<L: GLayout> GLayout for Vec<L> {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Varying);
    }

    fn visit(&self, visitor: &mut Visitor) {
        visit_all(self, visitor);
    }
}

impl<L: GLayout> GLayout for Option<L> {
    fn declare(declarations: &mut Declarations) {
        declarations.leaf(FieldKind::Varying);
    }

    fn visit(&self, visitor: &mut Visitor) {
        if let Some(layout) = self {
            layout.visit(visitor);
        }
    }
}

/// The WGSL name of the field being walked.
#[derive(Debug, Default)]
struct FieldPath(String);

impl FieldPath {
    /// Enters a field, and gives the length that [`Self::leave`] takes.
    fn enter(&mut self, name: &str) -> usize {
        let mark = self.0.len();
        if (mark > 0 && !name.is_empty()) || name.starts_with(|c: char| c.is_ascii_digit()) {
            self.0.push('_');
        }
        self.0.push_str(name);
        mark
    }

    fn leave(&mut self, mark: usize) {
        self.0.truncate(mark);
    }

    fn name(&self) -> &str {
        if self.0.is_empty() { "data" } else { &self.0 }
    }
}
