//! The index checks of checked mode.

use super::generate::Generator;
use super::{Source, Word};

impl Generator<'_> {
    /// Declares the function that checks an index of `field` and gives it back, if this variant
    /// needs one. Gives its name.
    pub(super) fn index_check(&mut self, field: usize) -> Option<String> {
        if !(self.key.checked && self.analysis?.fields[field].has_plain_indices) {
            return None;
        }
        let bound = self.count(self.key.fields[field].bound, Word::Bound(field), Some(field));
        let (slot, check) = (self.word(Word::CheckSlot(field)), self.fresh_name("check"));
        self.line(format!(
            "fn {check}(at: u32) -> u32 {{ return gexec_check(at, {bound}, {slot}); }}"
        ));
        Some(check)
    }

    /// The statement that checks the last of the four items of `quad` against the capacity.
    pub(super) fn quad_check(&mut self, field: usize, quad: &str) -> String {
        if !self.key.checked {
            return String::new();
        }
        let (bound, slot) = (self.word(Word::Capacity(field)), self.word(Word::CheckSlot(field)));
        format!("gexec_check(4u * gexec_min({quad}, 0x3fffffffu) + 3u, {bound}, {slot}); ")
    }

    /// Declares `gexec_check`, and the status words in which it reports a bad index.
    pub(super) fn declare_check_function(&mut self) {
        if self.key.checked {
            let (space, ty) = ("<storage, read_write>", "array<atomic<u32>>");
            self.bind(space, "gexec_status", ty, Source::Status);
            self.line(gexec_shaders::core::CHECK_INDEX);
        }
    }
}
