//! Puts the messages of naga's validator in terms of WGSL.
//!
//! They number expressions by their place in naga's arenas and print types as Rust values, and a
//! user can find neither in the source.

/// One message from the chain of `causes`, outermost first.
pub(super) fn reword(causes: impl Iterator<Item = String>) -> String {
    // The position says which function and expression it is.
    let is_useful = |cause: &String| !cause.contains("gexec_") && !cause.ends_with(" is invalid");
    let causes: Vec<String> = causes.collect();
    let useful: Vec<&str> = causes.iter().filter(|c| is_useful(c)).map(String::as_str).collect();
    let message = match causes.last() {
        Some(innermost) if useful.is_empty() => innermost.clone(),
        _ => useful.join(": "),
    };
    without_handles(&with_wgsl_types(message))
        .replace("type stored in a value", "type of what it is assigned to")
}

fn with_wgsl_types(mut message: String) -> String {
    const SIZES: [(u32, &str); 3] = [(2, "Bi"), (3, "Tri"), (4, "Quad")];
    for (name, kind, width) in
        [("u32", "Uint", 4), ("i32", "Sint", 4), ("f32", "Float", 4), ("bool", "Bool", 1)]
    {
        let mut replace =
            |debug: &str, wgsl: &str| message = message.replace(debug, &format!("`{wgsl}`"));
        let scalar = format!("Scalar {{ kind: {kind}, width: {width} }}");
        for (n, size) in SIZES {
            replace(
                &format!("Vector {{ size: {size}, scalar: {scalar} }}"),
                &format!("vec{n}<{name}>"),
            );
            for (m, rows) in SIZES {
                let matrix =
                    format!("Matrix {{ columns: {size}, rows: {rows}, scalar: {scalar} }}");
                replace(&matrix, &format!("mat{n}x{m}<{name}>"));
            }
        }
        replace(&format!("Atomic({scalar})"), &format!("atomic<{name}>"));
        replace(&format!("Scalar({scalar})"), name);
        replace(&scalar, name);
    }
    message
}

/// Drops each ` [12]`, or calls it a value where the sentence needs a word.
fn without_handles(message: &str) -> String {
    let needs_noun = |before: &str, after: &str| {
        let last = before.rsplit(' ').next().unwrap_or_default();
        ["of", "in", "for", "with"].contains(&last) || after.starts_with(" (of type")
    };
    let mut parts = message.split(" [");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(']').filter(|(index, _)| index.parse::<u32>().is_ok()) {
            Some((_, rest)) if needs_noun(&text, rest) => text.extend([" a value", rest]),
            Some((_, rest)) => text.push_str(rest),
            None => text.extend([" [", part]),
        }
    }
    text
}
