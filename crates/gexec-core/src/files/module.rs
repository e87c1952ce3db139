//! A file as a piece of a program, with the declarations that it imports.

use std::sync::Arc;

use super::ShaderFile;
use super::versions::Snapshot;
use crate::base::FastSet;
use crate::base::error::Result;
use crate::wgsl::{Original, Piece, Token, WgslError, tokenize};

/// The module-scope text of a file.
#[derive(Debug)]
pub(super) struct Module {
    /// The whole file if it imports nothing, and otherwise only the directives.
    pub(super) start: Piece,
    /// The declarations of a file with imports, and those that it imports.
    pub(super) declarations: Vec<LinkedDeclaration>,
}

/// A declaration as the linker has printed it.
#[derive(Debug)]
pub(super) struct LinkedDeclaration {
    pub(super) text: Arc<str>,
    pub(super) original: Option<Original>,
    pub(super) is_imported: bool,
}

impl Module {
    pub(super) fn read(program: &str, file: &ShaderFile, snapshot: &mut Snapshot) -> Result<Self> {
        let (piece, tokens) = read_tokens(program, file, snapshot)?;
        match first_path(&tokens) {
            None => Ok(Self { start: piece, declarations: Vec::new() }),
            #[cfg(feature = "wesl")]
            Some(_) => super::imports::link(program, file, snapshot),
            #[cfg(not(feature = "wesl"))]
            Some(path) => {
                let message = "to import from another file, turn on gexec's feature `wesl`";
                Err(WgslError::at(path, message).into_error(program, &[piece]))
            }
        }
    }

    /// The module as a piece of a program. Its other files may have `imported` some of the same
    /// declarations, which are left out here.
    pub(super) fn piece(&self, imported: &mut FastSet<Arc<str>>) -> Piece {
        let mut piece = self.start.clone();
        for LinkedDeclaration { text, original, is_imported } in &self.declarations {
            if !is_imported || imported.insert(text.clone()) {
                let place = piece.text.len()..piece.text.len() + text.len();
                piece.originals.extend(original.clone().map(|original| (place, original)));
                piece.text += text;
            }
        }
        piece
    }
}

/// `file` as the body of an `each` program.
pub(super) fn body(program: &str, file: &ShaderFile, snapshot: &mut Snapshot) -> Result<Piece> {
    let (piece, tokens) = read_tokens(program, file, snapshot)?;
    let Some(path) = first_path(&tokens) else { return Ok(piece) };
    let message = "a body cannot import; import in a `helpers_file`, and call a function of that";
    Err(WgslError::at(path, message).into_error(program, &[piece]))
}

/// The tokenizer also refuses text that nests deeply enough to overflow the stack of a parser.
pub(super) fn read_tokens(
    program: &str,
    file: &ShaderFile,
    snapshot: &mut Snapshot,
) -> Result<(Piece, Vec<Token>)> {
    let text = snapshot.contents(file).map_err(|problem| file.error(program, &problem))?;
    let piece = Piece::new(file.to_string(), &*text);
    match tokenize(&text, 0) {
        Ok(tokens) => Ok((piece, tokens)),
        Err(error) => Err(error.into_error(program, &[piece])),
    }
}

/// The first `::`, which plain WGSL never has.
fn first_path(tokens: &[Token]) -> Option<&Token> {
    tokens.windows(2).find(|pair| pair[0].is(":") && pair[1].is(":")).map(|pair| &pair[0])
}
