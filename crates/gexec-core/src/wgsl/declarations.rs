//! Splits a text into its module-scope declarations.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{NameRole, Token, scan};

/// A named module-scope declaration in a list of tokens.
#[derive(Debug)]
pub(crate) struct Declaration {
    /// `fn`, `struct`, `alias`, `const`, `override` or `var`.
    pub(crate) keyword: Arc<str>,
    pub(crate) name: Arc<str>,
    /// The index of the name's token.
    pub(crate) name_at: usize,
    /// All of its tokens, from the first attribute on.
    pub(crate) range: Range<usize>,
}

impl Declaration {
    pub(crate) fn is(&self, keyword: &str) -> bool {
        &*self.keyword == keyword
    }

    /// Whether it is a function with the attribute of `stage`, such as `compute`.
    pub(crate) fn is_entry_point(&self, tokens: &[Token], stage: &str) -> bool {
        let mut attributes = self.range.start..self.name_at;
        self.is("fn") && attributes.any(|at| scan::matches(tokens, at, &["@", stage]))
    }

    /// The tokens of each parameter of a function.
    pub(crate) fn parameters(&self, tokens: &[Token]) -> Vec<Range<usize>> {
        if scan::matches(tokens, self.name_at + 1, &["("]) {
            scan::list_items(tokens, self.name_at + 1)
        } else {
            Vec::new()
        }
    }

    /// The index of the `{` that starts the body of a function or the members of a struct.
    pub(crate) fn opening_brace(&self, tokens: &[Token]) -> Option<usize> {
        scan::find(&tokens[..self.range.end], self.name_at, "{")
    }
}

/// The declarations of `tokens`, whose roles must be resolved.
pub(crate) fn declarations(tokens: &[Token]) -> Vec<Declaration> {
    let mut found = Vec::new();
    let (mut start, mut keyword, mut name_at) = (0, None, None);
    for at in scan::level(tokens, 0) {
        let token = &tokens[at];
        match &*token.text {
            "alias" | "const" | "fn" | "override" | "struct" | "var" => keyword = Some(&token.text),
            ";" | "{" => {
                let end = if token.opens() { scan::closing(tokens, at) + 1 } else { at + 1 };
                if let (Some(keyword), Some(name_at)) = (keyword.take(), name_at.take()) {
                    let Token { text, .. } = &tokens[name_at];
                    let (keyword, name) = (keyword.clone(), text.clone());
                    found.push(Declaration { keyword, name, name_at, range: start..end });
                }
                start = end;
            }
            _ if token.role == NameRole::Declaration => name_at = Some(at),
            _ => {}
        }
    }
    found
}

/// For each of `all`, which are the declarations of `tokens`, whether it is named in `roots` or
/// used by one that is, directly or not.
pub(crate) fn reachable_declarations<'a>(
    tokens: &'a [Token],
    all: &[Declaration],
    roots: impl Iterator<Item = &'a str>,
) -> Vec<bool> {
    let mut unreached: HashMap<&str, usize> =
        all.iter().enumerate().map(|(index, each)| (&*each.name, index)).collect();
    let mut is_reached = vec![false; all.len()];
    let mut unvisited: Vec<&str> = roots.collect();
    while let Some(name) = unvisited.pop() {
        if let Some(index) = unreached.remove(name) {
            is_reached[index] = true;
            let used =
                tokens[all[index].range.clone()].iter().filter(|t| t.role == NameRole::Global);
            unvisited.extend(used.map(|token| &*token.text));
        }
    }
    is_reached
}
