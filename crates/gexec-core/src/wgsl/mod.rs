//! WGSL as tokens that remember where the user wrote them.
//!
//! gexec pastes several texts into one module, unrolls loops and rewrites some accesses. It does
//! all of that on tokens, so an error that naga finds in the result leads back to the user's line.
//!
//! A text goes through [`tokenize`] and then [`preprocess`], which also gives each name its
//! [`NameRole`]. Later steps go by that role, because the spelling alone does not say whether `data`
//! is a buffer, a parameter or a member of a struct.

mod declarations;
mod error;
mod evaluate;
mod module_text;
pub(crate) mod names;
mod original;
mod preprocess;
pub(crate) mod scan;
mod scope;
mod spans;
mod token;
mod wording;

use std::ops::Range;

pub(crate) use declarations::{Declaration, declarations, reachable_declarations};
pub(crate) use error::{WgslError, quote_on_one_line};
pub(crate) use evaluate::Constants;
pub(crate) use module_text::ModuleText;
pub(crate) use original::Original;
pub(crate) use preprocess::preprocess;
pub(crate) use scope::{NameRole, Scopes};
pub(crate) use spans::inner_blocks;
pub(crate) use token::{Position, Token, tokenize, tokenize_near};

/// One text that a user or a layout passed in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Piece {
    /// What error messages call it: "body", "helpers", or the path of its file.
    pub(crate) role: String,
    pub(crate) text: String,
    /// What it declares is hidden from the pieces that are not scoped.
    pub(crate) is_scoped: bool,
    /// The parts of `text` that a linker has printed, each with where it was written.
    pub(crate) originals: Vec<(Range<usize>, Original)>,
}

impl Piece {
    pub(crate) fn new(role: impl Into<String>, text: impl Into<String>) -> Self {
        Self { role: role.into(), text: text.into(), is_scoped: false, originals: Vec::new() }
    }

    /// The text in which the user wrote what is at `offset`, and the offset in that.
    fn as_written(&self, offset: usize) -> (&Self, usize) {
        match self.originals.iter().find(|(place, _)| place.contains(&offset)) {
            Some((place, original)) => {
                let printed = &self.text[place.clone()];
                (&original.file, original.offset_of(printed, offset - place.start))
            }
            None => (self, offset),
        }
    }
}
