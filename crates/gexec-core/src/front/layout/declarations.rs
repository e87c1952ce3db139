use super::{FieldPath, GLayout};
use crate::base::{Field, FieldKind};

/// Collects the names and types of a layout, for [`GLayout::declare`].
#[derive(Debug)]
pub struct Declarations {
    path: FieldPath,
    pub(crate) fields: Vec<Field>,
    /// WGSL that fields contribute, each with the name of its field.
    pub(crate) wgsl: Vec<(String, String)>,
}

impl Declarations {
    pub(crate) fn of<L: GLayout>() -> Self {
        let mut this = Self { path: FieldPath::default(), fields: Vec::new(), wgsl: Vec::new() };
        L::declare(&mut this);
        this
    }

    /// Declares a field of type `L`. With an empty `name`, its own fields get no prefix from it.
    pub fn field<L: GLayout>(&mut self, name: &str) {
        let mark = self.path.enter(name);
        L::declare(self);
        self.path.leave(mark);
    }

    /// Adds `source` to every `each` and `kernel` program that has this layout as a field. In
    /// it, `SELF_` stands for that field's name and an underscore: for a field `jobs`,
    /// `fn SELF_push` declares `jobs_push`, and `SELF_items` is the nested field `items`.
    pub fn wgsl(&mut self, source: &str) {
        let name = self.path.name().to_owned();
        // The nested fields of an outermost layout have no prefix.
        let prefix = if self.path.0.is_empty() { String::new() } else { format!("{name}_") };
        self.wgsl.push((name, source.replace("SELF_", &prefix)));
    }

    pub(crate) fn leaf(&mut self, kind: FieldKind) {
        self.fields.push(Field { name: self.path.name().to_owned(), kind });
    }
}
