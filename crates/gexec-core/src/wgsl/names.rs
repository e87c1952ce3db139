//! Keeps the names of different authors apart within one module.
//!
//! A module holds the user's text, scoped helpers, fused maps and generated code. Generated code
//! uses only built-ins and names that start with `gexec_`, and gexec renames whatever the others
//! declare that could get in its way.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use super::{NameRole, Scopes, Token, declarations};

/// The start of every name that gexec makes up.
pub(crate) const GENERATED: &str = "gexec_";
/// The prefix of what scoped helpers declare.
const SCOPED: &str = "gexec_scoped_";
/// The prefix of a user's name that would otherwise shadow a built-in or a generated name.
const ESCAPED: &str = "gexec_user_";
/// The prefix of the library's functions.
pub(crate) const LIBRARY: &str = "gexec_library_";

/// Why `name` cannot name a WGSL declaration, if it cannot.
pub(crate) fn problem_with(name: &str) -> Option<&'static str> {
    let well_formed = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && name != "_"
        && !name.starts_with("__");
    if !well_formed {
        Some("is not a WGSL identifier")
    } else if naga::keywords::wgsl::RESERVED.contains(&name) {
        Some("is a reserved word in WGSL")
    } else if name.starts_with(GENERATED) {
        Some("starts with `gexec_`, which generated code uses")
    } else {
        None
    }
}

/// Whether WGSL predeclares `name`, as a type, a function or an enumerant.
pub(crate) fn is_built_in(name: &str) -> bool {
    static BUILT_INS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied().collect());
    // naga lists `vec3` and `mat4x4`, but not their short forms, such as `vec3u` and `mat4x4f`.
    let has_short_forms = name.starts_with("vec") || name.starts_with("mat");
    let long_form = name.strip_suffix(['f', 'h', 'i', 'u']).filter(|_| has_short_forms);
    BUILT_INS.contains(long_form.unwrap_or(name))
}

/// How a generated module spells a module-scope `name` that the user chose.
pub(crate) fn escaped(name: &str) -> Cow<'_, str> {
    if is_built_in(name) || looks_generated(name) {
        format!("{ESCAPED}{name}").into()
    } else {
        name.into()
    }
}

fn looks_generated(name: &str) -> bool {
    name.starts_with(GENERATED) && !name.starts_with(SCOPED)
}

/// `message` with the names in it as the user wrote them.
pub(crate) fn as_written(message: &str) -> String {
    message.replace(SCOPED, "").replace(ESCAPED, "").replace(LIBRARY, "")
}

/// Renames the module-scope names `declared` as [`escaped`] does, and likewise the locals that
/// would shadow a name in the code that gexec inserts into functions.
pub(crate) fn escape_all(texts: [&mut [Token]; 2], declared: &HashSet<Arc<str>>) {
    let renamed: Vec<_> = declared.iter().filter(|name| escaped(name) != ***name).collect();
    for token in texts.into_iter().flatten() {
        let is_in_the_way = match token.role {
            NameRole::Declaration | NameRole::Global => renamed.contains(&&token.text),
            NameRole::Local => token.is("u32") || token.is("vec3") || looks_generated(&token.text),
            NameRole::Other => false,
        };
        if is_in_the_way {
            token.text = format!("{ESCAPED}{}", token.text).into();
        }
    }
}

/// Renames what the scoped `texts` declare, in all of them alike, except for `exports`. Structs
/// keep their names, by which they stand in for a `GStruct`, unless the `unscoped` texts declare the
/// same name.
///
/// This comes before preprocessing, when an `@if` may still drop a local. So a local that is named
/// like a hidden declaration is renamed too, which is right whether or not it stays.
pub(crate) fn hide_scoped(
    mut texts: Vec<&mut Vec<Token>>,
    unscoped: Vec<&mut Vec<Token>>,
    exports: &[String],
) {
    texts.iter_mut().for_each(|tokens| Scopes::of_module().resolve(tokens));
    let all: Vec<_> = texts.iter().flat_map(|tokens| declarations(tokens)).collect();
    let mut structs: HashSet<&str> =
        all.iter().filter(|each| each.is("struct")).map(|each| &*each.name).collect();
    if !structs.is_empty() {
        for tokens in unscoped {
            Scopes::of_module().resolve(tokens);
            for other in declarations(tokens) {
                structs.remove(&*other.name);
            }
        }
    }
    let visible: HashSet<&str> =
        structs.into_iter().chain(exports.iter().map(String::as_str)).collect();
    let hidden: HashSet<&str> =
        all.iter().map(|each| &*each.name).filter(|name| !visible.contains(name)).collect();
    for token in texts.into_iter().flatten() {
        if token.role != NameRole::Other && hidden.contains(&*token.text) {
            token.text = format!("{SCOPED}{}", token.text).into();
        }
    }
}
