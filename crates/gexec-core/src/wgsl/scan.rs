//! Questions about a list of tokens whose brackets match.

use std::ops::Range;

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

/// The index after the token at `at`, or after all of the brackets or the template list that it
/// opens. Only template lists that can hold a comma count, such as that of `array<u32, 4>`.
pub(crate) fn after(tokens: &[Token], at: usize) -> usize {
    if tokens[at].opens() {
        return closing(tokens, at) + 1;
    }
    let name = &*tokens[at].text;
    let takes_list = matches!(name, "array" | "binding_array" | "ptr")
        || name.starts_with("texture_storage_")
        || name.starts_with("coop_mat");
    if takes_list && opens_template(tokens, at + 1) {
        let mut depth = 0;
        for inner in level(tokens, at + 1) {
            depth += i32::from(opens_template(tokens, inner)) - i32::from(tokens[inner].is(">"));
            if depth == 0 {
                return inner + 1;
            }
        }
    }
    at + 1
}

/// Whether the token at `at` is a `<` after a name, and is not the start of `<<` or `<=`.
fn opens_template(tokens: &[Token], at: usize) -> bool {
    matches!(tokens.get(at - 1..at + 2), Some([name, mark, next])
        if name.is_identifier() && mark.is("<") && !next.is("<") && !next.is("="))
}

/// The items between the commas in the brackets at `open`.
pub(crate) fn list_items(tokens: &[Token], open: usize) -> Vec<Range<usize>> {
    let close = closing(tokens, open);
    let (mut items, mut start, mut at) = (Vec::new(), open + 1, open + 1);
    while at < close {
        if tokens[at].is(",") {
            items.push(start..at);
            start = at + 1;
        }
        at = after(tokens, at);
    }
    items.push(start..close);
    items.retain(|item| !item.is_empty());
    items
}

/// Whether a `&` takes the address of the name at `at` or of a part of it, as in `&(data[i])`.
pub(crate) fn is_borrowed(tokens: &[Token], at: usize) -> bool {
    let ends_operand =
        |token: &Token| (token.is_word() && !token.is("return")) || token.is(")") || token.is("]");
    let parentheses = tokens[..at].iter().rev().take_while(|token| token.is("(")).count();
    match &tokens[..at - parentheses] {
        // After an operand, `&` is the binary operator, and after another `&` it is half of `&&`.
        [.., left, mark] if mark.is("&") => {
            !(ends_operand(left) || (left.is("&") && mark.gap.is_empty()))
        }
        _ => false,
    }
}
