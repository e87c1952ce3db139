//! The way back from a declaration that a linker has printed to the file where it was written.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Piece, Token, tokenize};

/// Where a printed declaration was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Original {
    pub(crate) file: Arc<Piece>,
    /// The offset of the declaration in `file`.
    pub(crate) start: usize,
}

/// It leaves out the file, which is long, and which many declarations share.
impl Hash for Original {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.start.hash(state);
    }
}

impl Original {
    /// The offset in the file of what is at `offset` in the `printed` declaration.
    ///
    /// Printing respells names and numbers, but keeps every `;` and brace. So counting those finds the
    /// statement. Within it, the token is found by its text, and otherwise the statement's start will do.
    pub(super) fn offset_of(&self, printed: &str, offset: usize) -> usize {
        let offset_of = |token: &Token| token.position.map_or(0, |position| position.offset);
        let ends_statement = |token: &Token| matches!(&*token.text, ";" | "{" | "}");
        let mut printed = tokenize(printed, 0).unwrap_or_default();
        printed.retain(|token| offset_of(token) <= offset);
        let mut written = tokenize(&self.file.text, 0).unwrap_or_default();
        written.retain(|token| offset_of(token) >= self.start);

        let statements = printed.split_inclusive(ends_statement);
        let last = statements.zip(written.split_inclusive(ends_statement)).last();
        let Some(([earlier @ .., wanted], statement)) = last else { return self.start };
        let repeats = earlier.iter().filter(|token| token.text == wanted.text).count();
        let same = statement.iter().filter(|token| token.text == wanted.text).nth(repeats);
        // An imported name has the path of its module before it.
        let is_renamed = |token: &&Token| wanted.text.ends_with(&format!("_{}", token.text));
        offset_of(same.or_else(|| statement.iter().find(is_renamed)).unwrap_or(&statement[0]))
    }
}
