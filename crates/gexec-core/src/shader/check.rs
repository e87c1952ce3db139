//! The index checks of checked mode.

use super::generate::Generator;
use super::{Analysis, Source, Word, rewrite};
use crate::layout::{Field, FieldKind};

/// How a program reaches the items of a field.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Indexing {
    /// In ways that can be checked: as `name[…]`, or four at a time.
    pub(crate) is_plain: bool,
    /// In ways that cannot: through a pointer to the array, or by a name that may be shadowed.
    pub(crate) is_hidden: bool,
}

impl Analysis {
    pub(crate) fn indexing(&self, Field { name, kind }: &Field) -> Indexing {
        let FieldKind::Buffer(_) = kind else { return Indexing::default() };
        let (indexed, other) = rewrite::count_indexed(&[&self.main, &self.helpers], name);
        let in_quads = ["load4", "store4"].iter().any(|call| self.wants(&format!("{name}_{call}")));
        Indexing {
            is_plain: in_quads || (indexed > 0 && !self.may_shadow(name)),
            is_hidden: other > 0,
        }
    }

    /// Whether the program calls `_capacity`, as one that goes past the length on purpose must.
    pub(crate) fn reads_capacity(&self, field: &Field) -> bool {
        self.wants(&format!("{}_capacity", field.name))
    }

    fn may_shadow(&self, name: &str) -> bool {
        [&self.main, &self.helpers].iter().any(|tokens| rewrite::may_be_shadowed(tokens, name))
    }
}

impl Generator<'_> {
    /// The text to put round each index of `field`.
    pub(super) fn index_check(&mut self, field: usize) -> [String; 2] {
        let declared = &self.spec.fields[field];
        if !self.key.checked
            || !self.analysis.indexing(declared).is_plain
            || self.analysis.may_shadow(&declared.name)
        {
            return ["u32(".to_owned(), ")".to_owned()];
        }
        let bound = self.count(self.key.fields[field].bound, Word::Bound(field), Some(field));
        let (slot, check) = (self.word(Word::CheckSlot(field)), self.fresh_name("check"));
        self.line(format!(
            "fn {check}(at: u32) -> u32 {{ return gexec_check(at, {bound}, {slot}); }}"
        ));
        [format!("{check}(u32("), "))".to_owned()]
    }

    /// The statement that checks the last of the four items of `quad`.
    pub(super) fn quad_check(&mut self, field: usize, quad: &str) -> String {
        if !self.key.checked {
            return String::new();
        }
        let (bound, slot) = (self.word(Word::Capacity(field)), self.word(Word::CheckSlot(field)));
        format!("gexec_check(4u * gexec_min({quad}, 0x3fffffffu) + 3u, {bound}, {slot}); ")
    }

    pub(super) fn declare_checks(&mut self) {
        if self.key.checked {
            self.bind(
                "<storage, read_write>",
                "gexec_status",
                "array<atomic<u32>>",
                Source::Status,
            );
            self.line(gexec_shaders::core::CHECK_INDEX);
        }
    }
}
