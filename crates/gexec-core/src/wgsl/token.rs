//! Splits WGSL into words and single marks.

use std::sync::Arc;

use super::{NameRole, WgslError};

/// A byte offset in one of a program's pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub(crate) piece: usize,
    pub(crate) offset: usize,
}

/// A word or one punctuation mark. Printing each token after its `gap` gives back the same
/// program, so `>>=` and `1.5e-3` need no grammar here.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) text: Arc<str>,
    /// The white space before it.
    pub(crate) gap: &'static str,
    pub(crate) position: Option<Position>,
    /// [`NameRole::Other`] until [`Scopes`](super::Scopes) has resolved it.
    pub(crate) role: NameRole,
}

impl Token {
    /// Text that gexec inserts. Errors in it are reported at `near`.
    pub(crate) fn generated(text: impl Into<Arc<str>>, near: &Self) -> Self {
        Self { text: text.into(), gap: " ", position: near.position, role: NameRole::Other }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    /// Whether it is a use of the module-scope name or the built-in `name`.
    pub(crate) fn refers_to(&self, name: &str) -> bool {
        self.role == NameRole::Global && self.is(name)
    }

    /// Whether it is a name or a keyword.
    pub(crate) fn is_identifier(&self) -> bool {
        self.text.starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit())
    }

    /// Whether it is a name, a keyword or a number.
    pub(crate) fn is_word(&self) -> bool {
        self.text.starts_with(is_word_part)
    }

    pub(crate) fn opens(&self) -> bool {
        matches!(&*self.text, "(" | "[" | "{")
    }

    pub(crate) fn closes(&self) -> bool {
        matches!(&*self.text, ")" | "]" | "}")
    }
}

const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Outside ASCII, WGSL has only blank space and the parts of names, such as combining accents.
fn is_word_part(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' } else { !is_blank(c) }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

/// The tokens of `text`, whose brackets are checked to match. That keeps one piece from
/// reaching into the next.
pub(crate) fn tokenize(text: &str, piece: usize) -> Result<Vec<Token>, WgslError> {
    let mut tokens = Vec::new();
    let mut gap = "\n";
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let position = Some(Position { piece, offset });
        let blank = if rest.starts_with("//") {
            rest.find(LINE_BREAKS).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            let message = "this comment is never closed".to_owned();
            block_comment_len(rest).ok_or(WgslError { message, position })?
        } else if is_blank(first) {
            first.len_utf8()
        } else {
            0
        };
        if blank > 0 {
            gap = if first == '\n' || gap == "\n" { "\n" } else { " " };
            offset += blank;
            continue;
        }
        let word = rest.find(|c| !is_word_part(c)).unwrap_or(rest.len());
        let len = word.max(first.len_utf8());
        tokens.push(Token { text: rest[..len].into(), gap, position, role: NameRole::Other });
        gap = "";
        offset += len;
    }
    check_brackets(&tokens)?;
    check_chains(&tokens)?;
    Ok(tokens)
}

/// The tokens of a `text` that gexec inserts. Errors in it are reported at `near`.
pub(crate) fn tokenize_near(text: &str, near: &Token) -> Result<Vec<Token>, WgslError> {
    let mut tokens = tokenize(text, 0).map_err(|error| WgslError::at(near, error.message))?;
    tokens.iter_mut().for_each(|token| token.position = near.position);
    Ok(tokens)
}

/// The length of the comment at the start of `text`. WGSL's block comments nest.
fn block_comment_len(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

/// Deeper nesting than WGSL guarantees would only exhaust a stack somewhere.
const MAX_DEPTH: usize = 127;

fn check_brackets(tokens: &[Token]) -> Result<(), WgslError> {
    let mut open: Vec<&Token> = Vec::new();
    for token in tokens {
        if token.opens() {
            open.push(token);
            if open.len() > MAX_DEPTH {
                return Err(WgslError::at(token, format!("brackets nest over {MAX_DEPTH} deep")));
            }
        } else if token.closes() {
            match open.pop().map(|opener| (&*opener.text, &*token.text)) {
                Some(("(", ")") | ("[", "]") | ("{", "}")) => {}
                Some((opener, closer)) => {
                    return Err(WgslError::at(
                        token,
                        format!("`{closer}` does not close `{opener}`"),
                    ));
                }
                None => {
                    return Err(WgslError::at(token, format!("`{}` closes nothing", token.text)));
                }
            }
        }
    }
    match open.pop() {
        Some(opener) => Err(WgslError::at(opener, format!("`{}` is never closed", opener.text))),
        None => Ok(()),
    }
}

/// The longest chain of operators in an expression, or of `else` in a statement. naga recurses once
/// for each link, so a much longer chain would overflow the stack.
const MAX_CHAIN: usize = 512;

fn check_chains(tokens: &[Token]) -> Result<(), WgslError> {
    // `outer` holds the length that the chain had at each open bracket.
    let (mut outer, mut links) = (Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        let ends_statement =
            token.is("}") && !tokens.get(at + 1).is_some_and(|next| next.is("else"));
        links += usize::from(is_link(&tokens[..=at]));
        if token.opens() {
            outer.push(links);
        } else if token.closes() {
            links = outer.pop().unwrap_or(0);
        }
        if ends_statement || token.is(";") || token.is(",") {
            links = outer.last().copied().unwrap_or(0);
        }
        if links > MAX_CHAIN {
            let message = format!("over {MAX_CHAIN} operators or `else` in a row; split this up");
            return Err(WgslError::at(token, message));
        }
    }
    Ok(())
}

/// Whether the last of `tokens` lengthens a chain. One member or index after a name does not.
fn is_link(tokens: &[Token]) -> bool {
    let texts = |back: usize| tokens.len().checked_sub(back + 1).map_or("", |at| &*tokens[at].text);
    match texts(0) {
        "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "else" => true,
        "=" => matches!(texts(1), "=" | "<" | ">"),
        "<" | ">" => !matches!(texts(1), "u32" | "i32" | "f32"),
        "." => texts(2) == ".",
        "[" => texts(1) == "]" || texts(2) == ".",
        _ => false,
    }
}
