//! WGSL as text: tokens that remember where the user wrote them.
//!
//! gexec pastes several texts into one module, unrolls loops and rewrites some accesses. It does
//! all of that on tokens, so a fault that naga finds in the result leads back to the user's line.

mod evaluate;
mod output;
mod preprocess;
pub(crate) mod scan;
mod scope;
mod spans;
mod token;
mod wording;

pub(crate) use evaluate::Constants;
pub(crate) use output::Output;
pub(crate) use preprocess::preprocess;
pub(crate) use scope::hide_names;
pub(crate) use token::{Origin, Token, tokenize};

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

/// A fault in WGSL, at the place where it was written if that is known.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) message: String,
    pub(crate) origin: Option<Origin>,
}

impl Fault {
    pub(crate) fn at(token: &Token, message: impl Into<String>) -> Self {
        Self { message: message.into(), origin: token.origin }
    }

    pub(crate) fn into_error(self, program: &str, pieces: &[Piece]) -> crate::Error {
        let mut message = self.message.replace(scope::HIDDEN, "");
        let mut position = None;
        if let Some(Origin { piece, offset }) = self.origin {
            let Piece { role, text, .. } = &pieces[piece];
            let (before, after) = text.split_at(text.floor_char_boundary(offset));
            let line = before.matches('\n').count() + 1;
            let left = before.rsplit('\n').next().unwrap_or_default();
            let right = after.lines().next().unwrap_or_default();
            let column = left.chars().count() + 1;
            let indent: String = left.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
            message += &format!("\n  {role}, line {line}, column {column}:");
            message += &format!("\n  | {left}{right}\n  | {indent}^");
            position = Some((line, column));
        }
        crate::Error::Wgsl { program: program.to_owned(), message, position }
    }
}

/// Why `name` cannot name a WGSL declaration, if it cannot.
pub(crate) fn name_problem(name: &str) -> Option<&'static str> {
    let well_formed = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && name != "_"
        && !name.starts_with("__");
    if !well_formed {
        Some("is not a WGSL identifier")
    } else if naga::keywords::wgsl::RESERVED.contains(&name) {
        Some("is a reserved word in WGSL")
    } else if name.starts_with("gexec_") {
        Some("starts with `gexec_`, which generated code uses")
    } else {
        None
    }
}
