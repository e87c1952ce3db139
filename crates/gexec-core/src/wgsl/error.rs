//! Errors in WGSL, and how they quote the user's line.

use super::{Piece, Position, Scopes, Token, declarations, names, tokenize};
use crate::base::error::Error;

/// An error in WGSL, with the place where the user wrote it if that is known.
#[derive(Debug)]
pub(crate) struct WgslError {
    pub(crate) message: String,
    pub(crate) position: Option<Position>,
}

impl WgslError {
    pub(crate) fn at(token: &Token, message: impl Into<String>) -> Self {
        Self { message: message.into(), position: token.position }
    }

    pub(crate) fn without_position(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None }
    }

    /// The same error, for a text that is none of the user's.
    pub(crate) fn without_place(self) -> Self {
        Self { position: None, ..self }
    }

    /// The public error, which quotes the line from one of the program's `pieces`.
    pub(crate) fn into_error(self, program: &str, pieces: &[Piece]) -> Error {
        let mut message = names::as_written(&self.message);
        let mut position = None;
        if let Some(at) = self.position {
            let Quote { place, line, left, right } = Quote::new(at, pieces);
            let column = left.chars().count() + 1;
            let indent: String = left.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
            message += &format!("\n  {place}, line {line}, column {column}:");
            message += &format!("\n  | {left}{right}\n  | {indent}^");
            position = Some((line, column));
        }
        Error::Wgsl { program: program.to_owned(), message, position }
    }
}

/// The line that the user wrote at a position.
struct Quote<'a> {
    place: String,
    line: usize,
    /// The line's text before the position, and from there on.
    left: &'a str,
    right: &'a str,
}

impl<'a> Quote<'a> {
    fn new(Position { piece, offset }: Position, pieces: &'a [Piece]) -> Self {
        let (piece, offset) = pieces[piece].as_written(offset);
        let (before, after) = piece.text.split_at(piece.text.floor_char_boundary(offset));
        Self {
            place: place_name(piece, offset),
            line: before.matches('\n').count() + 1,
            left: before.rsplit('\n').next().unwrap_or_default(),
            right: after.lines().next().unwrap_or_default(),
        }
    }
}

/// Names and quotes the line at `position`, for a message that has no line breaks.
pub(crate) fn quote_on_one_line(position: Position, pieces: &[Piece]) -> String {
    let Quote { place, line, left, right } = Quote::new(position, pieces);
    format!("{place}, line {line}, `{}`", [left, right].concat().trim())
}

/// What an error at `offset` calls `piece`. The author of a scoped piece does not know the other
/// pieces of the program, so a role such as "helpers 2" would mean nothing to them. The error names
/// the enclosing declaration instead.
fn place_name(piece: &Piece, offset: usize) -> String {
    if !piece.is_scoped {
        return piece.role.clone();
    }
    let mut tokens = tokenize(&piece.text, 0).unwrap_or_default();
    Scopes::of_module().resolve(&mut tokens);
    let starts_before = |at: usize| tokens[at].position.is_some_and(|start| start.offset <= offset);
    match declarations(&tokens).iter().rfind(|each| starts_before(each.range.start)) {
        Some(enclosing) => format!("helpers, in `{}`", enclosing.name),
        None => "helpers".to_owned(),
    }
}
