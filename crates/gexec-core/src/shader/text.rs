//! The user's text of an `each` program, a `kernel` or a map, as preprocessed tokens.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Form, ItemForm, Spec, library, map};
use crate::base::element::{Shape, WgslType};
use crate::wgsl::{
    Constants, NameRole, Scopes, Token, WgslError, declarations, names, preprocess,
    reachable_declarations, scan, tokenize,
};

/// The constant that is true on devices with subgroup operations.
pub(super) const SUBGROUPS: &str = "SUBGROUPS";

const TEXTURE_ATOMICS: [&str; 6] = [
    "textureAtomicAdd",
    "textureAtomicAnd",
    "textureAtomicMax",
    "textureAtomicMin",
    "textureAtomicOr",
    "textureAtomicXor",
];

pub(super) type Names = HashSet<Arc<str>>;

/// A program's tokens, with their roles resolved and their names [escaped](names::escaped).
#[derive(Debug, Default)]
pub(super) struct ProgramText {
    /// `enable` and the like, which must come first in the module.
    pub(super) directives: Vec<Token>,
    /// Everything at module scope: the helpers, and then the text of a kernel.
    pub(super) module_scope: Vec<Token>,
    /// The statements of a per-item program.
    pub(super) body: Vec<Token>,
    pub(super) mentions_subgroups: bool,
    /// `module_scope` ends with functions of the [`library`].
    pub(super) uses_library: bool,
    /// One of those is `to_f64` or `from_f64`, so any module with this text must enable `f64`.
    pub(super) converts_f64: bool,
    /// The names that `module_scope` declares.
    pub(super) declared: Names,
    /// The names that the text uses, and that neither it nor the spec declares. They are built-ins
    /// or names that gexec has to generate, such as `data_len`.
    undeclared: Names,
}

/// How a text mentions a buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mentions {
    /// As `name[…]`.
    pub(super) is_indexed: bool,
    /// As `&name[…]`.
    pub(super) is_item_borrowed: bool,
    /// Without an index, as in `&name`.
    pub(super) is_used_whole: bool,
    /// It takes a pointer to the whole variable.
    pub(super) is_borrowed_whole: bool,
}

impl ProgramText {
    pub(super) fn read(spec: &Spec, subgroups: bool) -> Result<Self, WgslError> {
        let pieces = spec.pieces.iter().enumerate().map(|(n, piece)| tokenize(&piece.text, n));
        let mut pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        let (mut scoped, mut unscoped) = (Vec::new(), Vec::new());
        for (index, (tokens, piece)) in pieces.iter_mut().zip(&spec.pieces).enumerate() {
            if piece.is_scoped {
                scoped.push(tokens);
            } else if index > 0 || !spec.is_per_item() {
                unscoped.push(tokens);
            }
        }
        names::hide_scoped(scoped, unscoped, &spec.exports);
        let constants = constants(spec, &pieces, subgroups);

        let mentions_subgroups = pieces.iter().flatten().any(|token| token.is(SUBGROUPS));
        let mut this = Self { mentions_subgroups, ..Self::default() };
        let mut main = Vec::new();
        for (index, tokens) in pieces.iter().enumerate() {
            let scopes = if index == 0 && spec.is_per_item() {
                Scopes::of_body(&[spec.item_parameters(), &spec.map_parameters()].concat())
            } else {
                Scopes::of_module()
            };
            let mut tokens = preprocess(tokens, &constants, scopes)?;
            this.directives.extend(take_directives(&mut tokens));
            if index == 0 {
                main = tokens;
            } else {
                this.module_scope.extend(tokens);
            }
        }
        if spec.types().any(WgslType::has_f16) {
            let directive = tokenize("enable f16;", 0)?.into_iter();
            this.directives.extend(directive.map(|token| Token { position: None, ..token }));
        }
        match spec.form {
            Form::Each => this.body = main,
            Form::Map { .. } => this.body = map::body(spec, main, &this.module_scope)?,
            Form::Kernel | Form::Whole => this.module_scope.extend(main),
        }

        let mut all_declared = declared_names(&this.module_scope);
        all_declared.extend(names_from_spec(spec).map(Arc::from));
        names::escape_all([&mut this.module_scope, &mut this.body], &all_declared);
        this.declared = declared_names(&this.module_scope);
        this.find_undeclared(spec);
        library::append_needed(&mut this);
        if this.uses_library {
            this.find_undeclared(spec);
        }
        Ok(this)
    }

    /// Whether it has a directive, or gets one where naga needs that for `f64`.
    pub(super) fn needs_directives(&self) -> bool {
        !self.directives.is_empty() || self.converts_f64
    }

    pub(super) fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.module_scope.iter().chain(&self.body)
    }

    /// Whether the text uses `name` and leaves it to gexec to declare.
    pub(super) fn needs(&self, name: &str) -> bool {
        self.undeclared.contains(name)
    }

    /// Must be called after the tokens have changed.
    pub(super) fn find_undeclared(&mut self, spec: &Spec) {
        let from_spec: HashSet<_> = names_from_spec(spec).map(names::escaped).collect();
        let used = self.tokens().filter(|token| token.role == NameRole::Global);
        let used: HashSet<&Arc<str>> = used.map(|token| &token.text).collect();
        let is_undeclared =
            |name: &&Arc<str>| !self.declared.contains(*name) && !from_spec.contains(&***name);
        self.undeclared = used.into_iter().filter(is_undeclared).cloned().collect();
    }

    /// Removes the functions that neither `entry_point`, a hook nor the body can reach. They may
    /// write a buffer that the program only reads, which is then declared read-only.
    pub(super) fn drop_unused_functions(&mut self, spec: &Spec, entry_point: &str) {
        let all = declarations(&self.module_scope);
        let used = self.body.iter().filter(|token| token.role == NameRole::Global);
        let hooks = ItemForm::functions(spec.item_form).iter().copied();
        let roots = used.map(|token| &*token.text).chain([entry_point]).chain(hooks);
        let is_reached = reachable_declarations(&self.module_scope, &all, roots);
        for (declaration, is_reached) in all.iter().zip(is_reached).rev() {
            if declaration.is("fn") && !is_reached {
                self.module_scope.drain(declaration.range.clone());
            }
        }
        self.find_undeclared(spec);
    }

    pub(super) fn mentions(&self, buffer: &str) -> Mentions {
        let mut mentions = Mentions::default();
        for tokens in [&self.module_scope, &self.body] {
            for at in (0..tokens.len()).filter(|&at| tokens[at].refers_to(buffer)) {
                if scan::matches(tokens, at + 1, &["["]) {
                    mentions.is_indexed = true;
                    mentions.is_item_borrowed |= scan::is_borrowed(tokens, at);
                } else {
                    mentions.is_used_whole = true;
                    mentions.is_borrowed_whole |= scan::is_borrowed(tokens, at);
                }
            }
        }
        mentions
    }

    /// The access with which `texture` must be declared as a storage texture, or `None` if it is
    /// never stored to. naga cannot answer this, because it needs the declaration first.
    pub(super) fn storage_access(&self, texture: &str) -> Option<&'static str> {
        let is_passed_to = |function: &str| {
            [&self.module_scope, &self.body].into_iter().any(|tokens| {
                let mut calls = (0..tokens.len()).filter(|&at| tokens[at].refers_to(function));
                calls.any(|at| {
                    let argument = tokens[at + 1..].iter().find(|token| !token.is("("));
                    argument.is_some_and(|argument| argument.refers_to(texture))
                })
            })
        };
        if TEXTURE_ATOMICS.into_iter().any(is_passed_to) {
            return Some("atomic");
        }
        let is_loaded = is_passed_to("textureLoad") || self.is_loaded_as_parameter(texture);
        match (is_passed_to("textureStore"), is_loaded) {
            (true, true) => Some("read_write"),
            (true, false) => Some("write"),
            (false, _) => None,
        }
    }

    /// Whether a helper loads from a parameter that is named like `texture`, and is not declared as
    /// a sampled texture. That parameter is taken to stand for it.
    fn is_loaded_as_parameter(&self, texture: &str) -> bool {
        let tokens = &self.module_scope;
        let is_sampled = |ty: &Token| {
            ty.text.starts_with("texture_") && !ty.text.starts_with("texture_storage_")
        };
        let is_parameter = |at: usize| {
            scan::matches(tokens, at, &[texture, ":"])
                && tokens[at].role == NameRole::Local
                && !tokens.get(at + 2).is_some_and(is_sampled)
        };
        let mut from_parameter = (0..tokens.len()).skip_while(|&at| !is_parameter(at));
        from_parameter.any(|at| scan::matches(tokens, at, &["textureLoad", "(", texture]))
    }
}

/// The constants that `@if` and `@unroll` can use. The main text comes first, so an outermost
/// `const` of a body counts for the helpers too unless they declare that name themselves.
fn constants(spec: &Spec, pieces: &[Vec<Token>], subgroups: bool) -> Constants {
    let mut constants = Constants::default();
    constants.set(SUBGROUPS, subgroups.into());
    for (name, value) in &spec.constants {
        if let Some(value) = value.as_integer() {
            constants.set(name, value);
        }
    }
    pieces.iter().for_each(|tokens| constants.add_declarations(tokens));
    constants
}

/// Removes the directives at the start of `tokens` and returns them.
fn take_directives(tokens: &mut Vec<Token>) -> Vec<Token> {
    let mut end = 0;
    while tokens.get(end).is_some_and(|t| matches!(&*t.text, "diagnostic" | "enable" | "requires"))
        && let Some(semicolon) = scan::find(tokens, end, ";")
    {
        end = semicolon + 1;
    }
    tokens.drain(..end).collect()
}

fn declared_names(tokens: &[Token]) -> Names {
    let names = tokens.iter().filter(|token| token.role == NameRole::Declaration);
    names.map(|token| token.text.clone()).collect()
}

/// The names of the fields, constants, aliases and structs of `spec`.
fn names_from_spec(spec: &Spec) -> impl Iterator<Item = &str> {
    let structs = spec.types().flat_map(|ty| ty.parts()).filter_map(|ty| match ty.shape() {
        Shape::Struct { name, .. } => Some(name),
        _ => None,
    });
    let fields = spec.fields.iter().map(|field| &field.name);
    let constants = spec.constants.iter().map(|(name, _)| name);
    let aliases = spec.aliases.iter().map(|(name, _)| name);
    fields.chain(constants).chain(aliases).chain(structs).map(String::as_str)
}
