//! Keeps the names that some texts declare from the rest of their module.

use std::collections::HashSet;

use super::{Token, scan};

/// What a hidden name starts with. Errors leave it out.
pub(super) const HIDDEN: &str = "gexec_scoped_";

/// Renames what `texts` declare, in all of them alike, except for `exports`. Structs keep their
/// names, by which they stand in for a `GStruct`.
pub(crate) fn hide_names(texts: Vec<&mut Vec<Token>>, exports: &[String]) {
    let mut hidden: HashSet<_> = texts.iter().flat_map(|tokens| scan::declared(tokens)).collect();
    hidden.retain(|name| !exports.iter().any(|export| **export == **name));
    for tokens in &texts {
        for at in structs(tokens) {
            hidden.remove(&tokens[at + 1].text);
        }
    }
    for tokens in texts {
        let members: HashSet<usize> = structs(tokens)
            .flat_map(|at| scan::level(tokens, at + 3))
            .filter(|&at| scan::matches(tokens, at + 1, &[":"]))
            .collect();
        for at in 0..tokens.len() {
            if hidden.contains(&tokens[at].text)
                && scan::is_name(tokens, at)
                && !members.contains(&at)
            {
                tokens[at].text = format!("{HIDDEN}{}", tokens[at].text).into();
            }
        }
    }
}

/// Where each `struct NAME {` starts.
fn structs(tokens: &[Token]) -> impl Iterator<Item = usize> {
    scan::level(tokens, 0)
        .filter(|&at| tokens[at].is("struct") && scan::matches(tokens, at + 2, &["{"]))
}
