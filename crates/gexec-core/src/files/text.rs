//! Reads a shader file, and turns its bytes into text.

use std::path::Path;
use std::sync::Arc;

/// The text of a file, or why it has none.
pub(super) type Contents = Result<Arc<str>, String>;

pub(super) fn read(path: &Path) -> Contents {
    let unreadable = |error: std::io::Error| format!("it cannot be read: {error}");
    // Reading a pipe or a device might never end.
    if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err("it is not a file, but a folder or a device".to_owned());
    }
    decode(&std::fs::read(path).map_err(unreadable)?)
}

/// The text without a byte order mark, and with line feeds alone.
pub(super) fn decode(bytes: &[u8]) -> Contents {
    if bytes.contains(&0) {
        return Err("it has zero bytes, as UTF-16 and binary files do; save it as UTF-8".to_owned());
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        format!("line {line} is not valid UTF-8; save it as UTF-8")
    })?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // Some editors empty a file before they write it, and an empty body would be a valid program.
    if text.is_empty() {
        return Err("it is empty; write at least a comment in it".to_owned());
    }
    Ok(text.replace("\r\n", "\n").into())
}
