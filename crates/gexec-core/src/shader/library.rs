//! The WGSL functions that any program can call: 64-bit arithmetic and random numbers.
//!
//! A function is appended to a text that uses its name without declaring it, and from then on it is
//! like one of the text's helpers. It is spelled with the prefix [`LIBRARY`], so a program can declare
//! any of the names for itself without changing what the other functions call.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use gexec_shaders::library as wgsl;

use super::text::ProgramText;
use crate::base::FastMap;
use crate::wgsl::names::LIBRARY;
use crate::wgsl::{
    Constants, Declaration, NameRole, Scopes, Token, declarations, preprocess,
    reachable_declarations, tokenize,
};

/// The start of the names that only the library itself uses.
const INTERNAL: &str = "internal_";

struct Library {
    tokens: Vec<Token>,
    functions: Vec<Declaration>,
    /// The prefixed name for each name that a program can use. The prefixed names are among those,
    /// for stock code that shares a module with a user's text.
    spellings: FastMap<Arc<str>, Arc<str>>,
}

impl Library {
    fn read() -> Self {
        let source = [wgsl::INTEGERS, wgsl::DIVISION, wgsl::NATIVE, wgsl::RANDOM].concat();
        let mut tokens = tokenize(&source, 0)
            .and_then(|tokens| preprocess(&tokens, &Constants::default(), Scopes::of_module()))
            .expect("the library is valid WGSL");
        let names: HashSet<_> = declarations(&tokens).into_iter().map(|each| each.name).collect();
        let prefixed = |name: &str| Arc::<str>::from(format!("{LIBRARY}{name}"));
        for token in &mut tokens {
            token.position = None;
            let is_global = matches!(token.role, NameRole::Declaration | NameRole::Global);
            if is_global && names.contains(&token.text) {
                token.text = prefixed(&token.text);
            }
        }
        let mut spellings = FastMap::default();
        for name in names.into_iter().filter(|name| !name.starts_with(INTERNAL)) {
            let spelling = prefixed(&name);
            spellings.insert(spelling.clone(), spelling.clone());
            spellings.insert(name, spelling);
        }
        Self { functions: declarations(&tokens), tokens, spellings }
    }
}

/// Appends the functions that `text` needs, and gives its calls their spelling. The names of `text`
/// must have been escaped, so that none of them hides a built-in from those functions.
pub(super) fn append_needed(text: &mut ProgramText) {
    static FUNCTIONS: LazyLock<Library> = LazyLock::new(Library::read);
    let Library { tokens, functions, spellings } = &*FUNCTIONS;
    let needed: FastMap<_, _> = spellings.iter().filter(|(name, _)| text.needs(name)).collect();
    if needed.is_empty() {
        return;
    }
    for token in text.module_scope.iter_mut().chain(&mut text.body) {
        if token.role == NameRole::Global
            && let Some(&spelling) = needed.get(&token.text)
        {
            token.text = spelling.clone();
        }
    }
    let roots = needed.values().map(|&spelling| &**spelling);
    let is_reached = reachable_declarations(tokens, functions, roots);
    for (function, _) in functions.iter().zip(is_reached).filter(|(_, is_reached)| *is_reached) {
        let own = &tokens[function.range.clone()];
        text.uses_library = true;
        text.converts_f64 |= own.iter().any(|token| token.refers_to("f64"));
        text.declared.insert(function.name.clone());
        text.module_scope.extend_from_slice(own);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::doubles::CONVERSIONS;
    use crate::wgsl::names;

    /// A program's own declaration is renamed only if gexec knows that it hides a built-in.
    #[test]
    fn the_library_names_only_itself_and_known_built_ins() {
        for token in Library::read().tokens.iter().filter(|token| token.role == NameRole::Global) {
            let is_own = token.text.starts_with(LIBRARY) || CONVERSIONS.contains(&&*token.text);
            assert!(is_own || names::is_built_in(&token.text), "{token:?}");
        }
    }
}
