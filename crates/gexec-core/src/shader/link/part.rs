//! One program within a linked module.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{LinkedPart, Place};
use crate::shader::sections::{SECTION_ITEMS, SECTION_START};
use crate::shader::{Binding, ItemForm};
use crate::wgsl::{
    Declaration, NameRole, Scopes, Token, WgslError, declarations, reachable_declarations, scan,
    tokenize,
};

/// Each program's module declares this function, and gexec's entry point replaces it with its own.
pub(super) const WORKGROUP_COUNT: &str = "gexec_workgroups";

/// The functions by which an entry point learns what a program runs over.
const DOMAIN_FUNCTIONS: [&str; 4] = ["gexec_items", "gexec_size", SECTION_START, SECTION_ITEMS];

/// The declarations that a program's work for one item needs, with new names.
pub(super) struct Part<'a> {
    pub(super) linked: &'a LinkedPart,
    /// It keeps its entry point.
    pub(super) is_host: bool,
    prefix: String,
    /// All but the structs and the resource variables.
    tokens: Vec<Token>,
    pub(super) variables: Vec<Variable<'a>>,
    /// The statements that give its private variables their first values.
    pub(super) reset: String,
    /// It needs [`ITEM_ZERO`](super::reads::ITEM_ZERO) to be set for each item.
    pub(super) has_hidden_reads: bool,
}

/// A resource variable of a program.
pub(super) struct Variable<'a> {
    pub(super) name: String,
    pub(super) ty: String,
    /// The type of the items, if it is a storage buffer.
    pub(super) item: Option<String>,
    pub(super) place: Place,
    /// `None` if the program names it only in code that naga drops.
    pub(super) binding: Option<&'a Binding>,
}

impl<'a> Part<'a> {
    /// Reads the module of the part with this `index` among all parts.
    pub(super) fn read(
        linked: &'a LinkedPart,
        index: usize,
        is_host: bool,
        structs: &mut SharedStructs,
    ) -> Result<Self, WgslError> {
        let mut tokens = tokenize(&linked.variant.source, 0)?;
        Scopes::of_module().resolve(&mut tokens);
        let bound = || linked.variant.bindings.iter().zip(&linked.places);
        // Every piece is declared, because its type decides where the next one starts.
        let pieces = bound().filter(|(_, place)| matches!(place, Place::Piece(_)));
        let functions = match is_host {
            true => vec![&*linked.variant.entry_point],
            false => [ItemForm::functions(linked.form), &DOMAIN_FUNCTIONS].concat(),
        };
        let roots = functions.into_iter().chain(pieces.map(|(binding, _)| &*binding.variable));
        let all = declarations(&tokens);
        let is_reached = reachable_declarations(&tokens, &all, roots);

        let prefix = format!("gexec_p{index}_");
        let is_own = |declaration: &&Declaration| is_host || &*declaration.name != WORKGROUP_COUNT;
        let by_name = all.iter().filter(is_own).map(|each| (each.name.clone(), each)).collect();
        let mut renamer =
            Renamer { tokens: &tokens, by_name, prefix: &prefix, structs, known: HashMap::new() };
        let (mut kept, mut variables, mut reset) = (Vec::new(), Vec::new(), String::new());
        for (declaration, _) in all.iter().zip(is_reached).filter(|(_, is_reached)| *is_reached) {
            if declaration.is("struct") || !is_own(&declaration) {
                continue;
            }
            let own = renamer.renamed(&tokens[declaration.range.clone()]);
            let name_at = declaration.name_at - declaration.range.start;
            let is_in = |space| declaration.is("var") && own[..name_at].iter().any(|t| t.is(space));
            if is_in("storage") || is_in("uniform") {
                let found = bound().find(|(binding, _)| binding.variable == declaration.name);
                let ty = &own[name_at + 2..own.len() - 1];
                variables.push(Variable {
                    name: own[name_at].text.to_string(),
                    ty: text_of(ty),
                    item: is_in("storage").then(|| text_of(&ty[2..ty.len() - 1])),
                    place: found.map_or(Place::Nothing, |(_, &place)| place),
                    binding: found.map(|(binding, _)| binding),
                });
                continue;
            }
            if is_in("private") {
                reset += &first_assignment(&own, name_at);
            }
            kept.extend(own);
        }
        Ok(Self {
            linked,
            is_host,
            prefix,
            tokens: kept,
            variables,
            reset,
            has_hidden_reads: false,
        })
    }

    /// How the linked module spells a `name` that the program's own module declares.
    pub(super) fn name(&self, name: &str) -> String {
        prefixed(&self.prefix, name)
    }

    pub(super) fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// Puts each list of tokens before the token that now has its index.
    pub(super) fn insert(&mut self, mut insertions: Vec<(usize, Vec<Token>)>) {
        insertions.sort_by_key(|&(at, _)| at);
        for (at, tokens) in insertions.into_iter().rev() {
            self.tokens.splice(at..at, tokens);
        }
    }

    pub(super) fn text(&self) -> String {
        self.tokens.iter().flat_map(|token| [token.gap, &token.text]).collect()
    }

    /// Replaces each use of `variable` by `expression`.
    pub(super) fn replace(&mut self, variable: &str, expression: &str) {
        for token in self.tokens.iter_mut().filter(|token| token.refers_to(variable)) {
            token.text = expression.into();
        }
    }

    /// Replaces each `buffer[…]` by `expression`, and drops the index.
    pub(super) fn replace_items(&mut self, buffer: &str, expression: &str) {
        for (at, closing) in self.items_of(buffer).into_iter().rev() {
            self.tokens[at].text = expression.into();
            self.tokens.drain(at + 1..=closing);
        }
    }

    /// Replaces each `buffer[index] = value;` by a call of `set`, and any other `buffer[index]` by a
    /// call of `get`.
    pub(super) fn replace_items_by_calls(&mut self, buffer: &str, get: &str, set: &str) {
        let tokens = &self.tokens;
        let with_end = |(at, closing): (usize, usize)| {
            let assigns = tokens[closing + 1].is("=") && !tokens[closing + 2].is("=");
            (at, closing, assigns.then(|| scan::find(tokens, closing + 1, ";")).flatten())
        };
        for (at, closing, end) in Vec::from_iter(self.items_of(buffer).into_iter().map(with_end)) {
            let mut put = |at: usize, text: &str| self.tokens[at].text = text.into();
            put(at, if end.is_some() { set } else { get });
            put(at + 1, "(u32(");
            put(closing, if end.is_some() { ")" } else { "))" });
            if let Some(end) = end {
                put(closing + 1, ",");
                put(end, ");");
            }
        }
    }

    /// The first and the last token of each `buffer[…]`.
    fn items_of(&self, buffer: &str) -> Vec<(usize, usize)> {
        let uses = (0..self.tokens.len()).filter(|&at| self.tokens[at].refers_to(buffer));
        uses.map(|at| (at, scan::closing(&self.tokens, at + 1))).collect()
    }
}

fn prefixed(prefix: &str, name: &str) -> String {
    format!("{prefix}{name}")
}

/// `tokens` on one line. Equal tokens with equal gaps give equal text.
fn text_of(tokens: &[Token]) -> String {
    let text =
        tokens.iter().flat_map(|token| [if token.gap.is_empty() { "" } else { " " }, &token.text]);
    String::from_iter(text).trim().to_owned()
}

/// The statement that gives the private variable of this `declaration` its first value.
fn first_assignment(declaration: &[Token], name_at: usize) -> String {
    let end = declaration.len() - 1;
    let value = match scan::find(declaration, name_at, "=") {
        Some(equals) => text_of(&declaration[equals + 1..end]),
        None => format!("{}()", text_of(&declaration[name_at + 2..end])),
    };
    format!("{} = {value}; ", declaration[name_at].text)
}

/// The structs of all parts. Parts that bind one buffer must name one type for it.
///
/// It has the members of each as the first part spells them, by their [meaning](Renamer::meaning).
#[derive(Default)]
pub(super) struct SharedStructs(IndexMap<String, String>);

impl SharedStructs {
    fn name_for(&mut self, meaning: String, members: String) -> String {
        let entry = self.0.entry(meaning);
        let index = entry.index();
        entry.or_insert(members);
        format!("gexec_Struct{index}")
    }

    pub(super) fn text(&self) -> String {
        let declare = |(index, members)| format!("struct gexec_Struct{index} {members}\n");
        self.0.values().enumerate().map(declare).collect()
    }
}

/// Gives the module-scope names of one part their spellings in the linked module.
struct Renamer<'a> {
    tokens: &'a [Token],
    by_name: HashMap<Arc<str>, &'a Declaration>,
    prefix: &'a str,
    structs: &'a mut SharedStructs,
    known: HashMap<Arc<str>, Arc<str>>,
}

impl Renamer<'_> {
    fn renamed(&mut self, tokens: &[Token]) -> Vec<Token> {
        let rename = |token: &Token| match token.role {
            NameRole::Declaration | NameRole::Global => {
                Token { text: self.spelling(&token.text), ..token.clone() }
            }
            _ => token.clone(),
        };
        tokens.iter().map(rename).collect()
    }

    /// `tokens` with each alias and constant written out, so that they are the same in every part.
    fn meaning(&mut self, tokens: &[Token]) -> String {
        let all = self.tokens;
        let write_out = |token: &Token| {
            let is_global = token.role == NameRole::Global;
            match self.by_name.get(&token.text).filter(|_| is_global) {
                Some(declaration) if declaration.is("struct") => {
                    self.spelling(&token.text).to_string()
                }
                Some(&declaration) => {
                    let definition = &all[declaration.name_at + 1..declaration.range.end];
                    format!("({})", self.meaning(definition))
                }
                None => token.text.to_string(),
            }
        };
        Vec::from_iter(tokens.iter().map(write_out)).join(" ")
    }

    fn spelling(&mut self, name: &Arc<str>) -> Arc<str> {
        if let Some(known) = self.known.get(name) {
            return known.clone();
        }
        let spelling: Arc<str> = match self.by_name.get(name) {
            Some(&declaration) if declaration.is("struct") => {
                let members = &self.tokens[declaration.name_at + 1..declaration.range.end];
                let (meaning, members) = (self.meaning(members), text_of(&self.renamed(members)));
                self.structs.name_for(meaning, members).into()
            }
            Some(_) => prefixed(self.prefix, name).into(),
            None => name.clone(),
        };
        self.known.insert(name.clone(), spelling.clone());
        spelling
    }
}
