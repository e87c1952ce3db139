//! Questions about a list of tokens whose brackets match.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::Token;

/// Whether the tokens from `at` on are `words`.
pub(crate) fn matches(tokens: &[Token], at: usize, words: &[&str]) -> bool {
    tokens
        .get(at..at + words.len())
        .is_some_and(|found| found.iter().zip(words).all(|(token, word)| token.is(word)))
}

/// The index of the bracket that closes the one at `open`.
pub(crate) fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0_isize;
    for (at, token) in tokens.iter().enumerate().skip(open) {
        depth += isize::from(token.opens()) - isize::from(token.closes());
        if depth == 0 {
            return at;
        }
    }
    tokens.len() - 1
}

/// The indices from `start` on that are outside any inner brackets, with those brackets'
/// openers. It ends at the bracket that closes the level of `start`.
pub(crate) fn level(tokens: &[Token], start: usize) -> impl Iterator<Item = usize> {
    let inside = move |at: usize| tokens.get(at).filter(|token| !token.closes()).map(|_| at);
    std::iter::successors(inside(start), move |&at| {
        inside(if tokens[at].opens() { closing(tokens, at) + 1 } else { at + 1 })
    })
}

/// The first of `wanted` on the level of `start`.
pub(crate) fn find(tokens: &[Token], start: usize, wanted: &str) -> Option<usize> {
    level(tokens, start).find(|&at| tokens[at].is(wanted))
}

/// The items between the commas in the brackets at `open`.
pub(crate) fn list_items(tokens: &[Token], open: usize) -> Vec<Range<usize>> {
    let commas = level(tokens, open + 1).filter(|&at| tokens[at].is(","));
    let bounds = Vec::from_iter([open].into_iter().chain(commas).chain([closing(tokens, open)]));
    bounds.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|item| !item.is_empty()).collect()
}

/// Whether the token at `at` names something, and is not a member or an attribute.
pub(crate) fn is_name(tokens: &[Token], at: usize) -> bool {
    tokens[at].is_word() && !(at > 0 && (tokens[at - 1].is(".") || tokens[at - 1].is("@")))
}

/// Every name that `tokens` mention.
pub(crate) fn names(tokens: &[Token]) -> HashSet<Arc<str>> {
    (0..tokens.len()).filter(|&at| is_name(tokens, at)).map(|at| tokens[at].text.clone()).collect()
}

/// The names that `tokens` declare at module scope.
pub(crate) fn declared(tokens: &[Token]) -> HashSet<Arc<str>> {
    let name_after = |at: usize| match &*tokens[at].text {
        "var" if matches(tokens, at + 1, &["<"]) => tokens.get(find(tokens, at, ">")? + 1),
        "alias" | "const" | "fn" | "override" | "struct" | "var" => tokens.get(at + 1),
        _ => None,
    };
    level(tokens, 0).filter_map(name_after).map(|name| name.text.clone()).collect()
}

/// Whether the name at `at` follows a `&` that takes its address.
pub(crate) fn is_borrowed(tokens: &[Token], at: usize) -> bool {
    let ends_operand =
        |token: &Token| (token.is_word() && !token.is("return")) || token.is(")") || token.is("]");
    match &tokens[..at] {
        [.., left, mark] if mark.is("&") => {
            !(ends_operand(left) || (left.is("&") && mark.gap.is_empty()))
        }
        _ => false,
    }
}
