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
mod preprocess;
pub(crate) mod scan;
mod scope;
mod spans;
mod token;
mod wording;

pub(crate) use declarations::{Declaration, declarations, reachable_declarations};
pub(crate) use error::WgslError;
pub(crate) use evaluate::Constants;
pub(crate) use module_text::ModuleText;
pub(crate) use preprocess::preprocess;
pub(crate) use scope::{NameRole, Scopes};
pub(crate) use spans::inner_blocks;
pub(crate) use token::{Position, Token, tokenize, tokenize_near};

/// One text that a user or a layout passed in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Piece {
    /// What error messages call it: "body", "helpers".
    pub(crate) role: String,
    pub(crate) text: String,
    /// What it declares is hidden from the pieces that are not scoped.
    pub(crate) is_scoped: bool,
}

impl Piece {
    pub(crate) fn new(role: impl Into<String>, text: impl Into<String>) -> Self {
        Self { role: role.into(), text: text.into(), is_scoped: false }
    }
}
