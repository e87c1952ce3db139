//! The few changes that gexec makes to the tokens of `each` and `kernel` programs.

use super::Spec;
use crate::layout::FieldKind;
use crate::wgsl::{Fault, Token, scan, tokenize};

/// The buffers of a map's own program: its one or two inputs, and its result.
pub(crate) const MAP_FIELDS: [&str; 3] = ["map_x", "map_y", "map_result"];

/// Turns `arrayLength(&buffer)` into `buffer_len()`: the binding spans the capacity.
pub(super) fn array_lengths(spec: &Spec, tokens: Vec<Token>) -> Vec<Token> {
    let is_buffer = |token: &Token| {
        spec.fields.iter().any(|f| token.is(&f.name) && matches!(f.kind, FieldKind::Buffer(_)))
    };
    let mut output = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let is_query = scan::matches(&tokens, at, &["arrayLength", "(", "&"])
            && is_buffer(&tokens[at + 3])
            && tokens[at + 4].is(")");
        if is_query {
            let call = [&format!("{}_len", tokens[at + 3].text), "(", ")"];
            output.extend(call.map(|text| Token::generated(text, token)));
        } else {
            output.push(token.clone());
        }
        at += if is_query { 5 } else { 1 };
    }
    output
}

/// Removes the directives at the start of `tokens` and returns them.
pub(super) fn take_directives(tokens: &mut Vec<Token>) -> Vec<Token> {
    let mut end = 0;
    while tokens.get(end).is_some_and(|t| matches!(&*t.text, "diagnostic" | "enable" | "requires"))
        && let Some(semicolon) = scan::find(tokens, end, ";")
    {
        end = semicolon + 1;
    }
    tokens.drain(..end).collect()
}

/// Removes the functions of `helpers` that nothing reaches from `main`. They may write a buffer
/// that the program only reads, which is then declared read-only.
pub(super) fn drop_unused_functions(helpers: &mut Vec<Token>, main: &[Token], entry_point: &str) {
    let mut unused = Vec::new();
    let mut start = 0;
    for at in scan::level(helpers, 0).filter(|&at| helpers[at].is(";") || helpers[at].is("{")) {
        let end = if helpers[at].opens() { scan::closing(helpers, at) + 1 } else { at + 1 };
        let header = &helpers[start..at];
        if let Some(name) = scan::find(header, 0, "fn").and_then(|at| header.get(at + 1)) {
            unused.push((name.text.clone(), start..end));
        }
        start = end;
    }
    let mut reached = scan::names(main);
    reached.insert(entry_point.into());
    while let Some(index) = unused.iter().position(|(name, _)| reached.contains(name)) {
        reached.extend(scan::names(&helpers[unused.remove(index).1]));
    }
    for (_, range) in unused.into_iter().rev() {
        helpers.drain(range);
    }
}

/// `expression` within calls of `functions`, which errors place at its start.
pub(super) fn passed_to(
    functions: &[String],
    mut expression: Vec<Token>,
) -> Result<Vec<Token>, Fault> {
    let Some(origin) = expression.first().map(|first| first.origin) else { return Ok(expression) };
    for function in functions {
        let mut call =
            tokenize(&format!("{function}(\n)"), 0).map_err(|fault| Fault { origin, ..fault })?;
        call.iter_mut().for_each(|token| token.origin = origin);
        let closing = call.len().saturating_sub(1);
        call.splice(closing..closing, expression);
        expression = call;
    }
    Ok(expression)
}

/// The statements that write a map's `expression` out.
pub(super) fn map_body(inputs: usize, expression: &[Token]) -> Result<Vec<Token>, Fault> {
    let Some(first) = expression.first() else {
        return Err(Fault { message: "the expression is empty".to_owned(), origin: None });
    };
    if let Some(semicolon) = expression.iter().find(|token| token.is(";")) {
        return Err(Fault::at(semicolon, "a map takes one expression; put statements in helpers"));
    }
    let [x, y, result] = MAP_FIELDS;
    let second = if inputs == 2 { format!("let y = {y}[i];") } else { String::new() };
    let mut body = tokenize(&format!("let x = {x}[i]; {second} {result}[i] ="), 0)?;
    for token in &mut body {
        token.origin = first.origin;
    }
    body.extend_from_slice(expression);
    body.push(Token::generated(";", &expression[expression.len() - 1]));
    Ok(body)
}

fn uses<'a>(tokens: &'a [Token], name: &'a str) -> impl Iterator<Item = usize> + 'a {
    (0..tokens.len()).filter(move |&at| tokens[at].is(name) && scan::is_name(tokens, at))
}

/// Whether `name` appears only as `name[…]`. Then nothing shadows it or points into it.
pub(super) fn is_only_indexed(tokens: &[Token], name: &str) -> bool {
    uses(tokens, name)
        .all(|at| scan::matches(tokens, at + 1, &["["]) && !scan::is_borrowed(tokens, at))
}

/// How often `name` appears as `name[…]`, and how often otherwise.
pub(super) fn count_indexed(texts: &[&[Token]], name: &str) -> (usize, usize) {
    let places = texts.iter().flat_map(|tokens| uses(tokens, name).map(move |at| (tokens, at)));
    let (indexed, other): (Vec<_>, Vec<_>) =
        places.partition(|(tokens, at)| scan::matches(tokens, at + 1, &["["]));
    (indexed.len(), other.len())
}

/// Whether something other than the module-scope variable may go by `name`.
pub(super) fn may_be_shadowed(tokens: &[Token], name: &str) -> bool {
    uses(tokens, name)
        .any(|at| !scan::matches(tokens, at + 1, &["["]) && !scan::is_borrowed(tokens, at))
}

/// Replaces the alias `name` by `ty`, unless something else goes by that name too.
pub(super) fn spell_out(texts: [&mut Vec<Token>; 2], name: &str, ty: &str) {
    let declares = |tokens: &[Token], at: usize| {
        let follows_keyword = at > 0 && matches!(&*tokens[at - 1].text, "let" | "var" | "const");
        follows_keyword || scan::matches(tokens, at + 1, &[":"])
    };
    let mentions =
        |tokens: &[Token]| Vec::from_iter((0..tokens.len()).filter(|&at| tokens[at].is(name)));
    if texts.iter().any(|tokens| mentions(tokens).into_iter().any(|at| declares(tokens, at))) {
        return;
    }
    for tokens in texts {
        for at in Vec::from_iter(uses(tokens, name)) {
            tokens[at].text = format!("{ty} ").into();
        }
    }
}

/// Replaces `name[` by `before` and the matching `]` by `after`.
pub(super) fn wrap_indices(tokens: &mut [Token], name: &str, before: &str, after: &str) {
    let opens = uses(tokens, name).filter(|&at| scan::matches(tokens, at + 1, &["["]));
    let places: Vec<_> = opens.map(|at| (at, scan::closing(tokens, at + 1))).collect();
    for (at, close) in places {
        tokens[at].text = before.into();
        tokens[at + 1].text = " ".into();
        tokens[close].text = after.into();
    }
}
