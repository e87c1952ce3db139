//! Keeps users' names text in each format.

use std::fmt::Write;

/// For a terminal: one line, with no escape sequences.
pub(super) fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() {
            true => out.extend(character.escape_default()),
            false => out.push(character),
        }
    }
    out
}

/// A quoted JSON string, which can also stand inside an HTML `<script>`.
pub(super) fn json(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        if character.is_control() || "\"\\<>&\u{2028}\u{2029}".contains(character) {
            let _ = write!(out, "\\u{:04x}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out + "\""
}

/// A quoted DOT string of several lines. Graphviz reads backslashes and HTML entities in it.
pub(super) fn dot(lines: &[String]) -> String {
    let escape = |line: &String| {
        plain(line).replace('\\', "\\\\").replace('&', "&amp;").replace('"', "\\\"")
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}
