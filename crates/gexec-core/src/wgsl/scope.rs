//! Resolves names by WGSL's rules of scope.
//!
//! Some questions about names come before naga can parse the module, because the answers decide
//! what gexec must declare. The resolver takes one token at a time, so the preprocessor can ask
//! which locals are in scope while it writes its output. It accepts any tokens, and leaves
//! reporting bad syntax to naga.

use std::sync::Arc;

use super::Token;

/// What a token names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum NameRole {
    /// Nothing that has a scope: a mark, number, keyword, attribute or member of a struct.
    #[default]
    Other,
    /// The name in a module-scope declaration.
    Declaration,
    /// A use of a module-scope name or of a built-in.
    Global,
    /// The declaration or a use of a parameter, or of a `let`, `var` or `const` in a function.
    Local,
}

/// A parameter, or a `let`, `var` or `const` in a function.
#[derive(Debug)]
pub(super) struct Local {
    name: Arc<str>,
    is_const: bool,
    /// The value of a `const` that the preprocessor could evaluate.
    pub(super) value: Option<i64>,
}

/// What an open bracket holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Bracket {
    /// Statements. Closing it leaves this many locals in scope.
    Block {
        outer_locals: usize,
    },
    Members,
    Parameters,
    /// Words with a fixed meaning, as in `@builtin(position)`.
    FixedWords,
    /// Other round brackets.
    Arguments,
    Index,
}

/// What the tokens so far say about the next word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Expected {
    #[default]
    Anything,
    /// The name of a new declaration.
    NewName {
        is_const: bool,
    },
    /// A word between `var<` and `>`.
    AddressSpace,
    /// The word after `ptr<`.
    PointerSpace,
    Member,
    Attribute,
    /// A word of `enable …;` or another directive.
    Directive,
}

/// The scopes that are open at one point of a text.
#[derive(Debug, Default)]
pub(crate) struct Scopes {
    /// The text is the inside of a function, and not a list of declarations.
    is_body: bool,
    /// The locals in scope, innermost last.
    locals: Vec<Local>,
    /// Locals that are declared but not yet in scope. A parameter enters its scope at the
    /// function's `{`, and any other local at the `;` after its initialiser.
    pending: Vec<Local>,
    /// How many locals were in scope at the last `for`, until its body starts.
    locals_before_for: Option<usize>,
    brackets: Vec<Bracket>,
    /// What the next bracket holds, where a keyword has announced it.
    next_bracket: Option<Bracket>,
    expected: Expected,
}

impl Scopes {
    /// The scopes at the start of a list of declarations.
    pub(crate) fn of_module() -> Self {
        Self::default()
    }

    /// The scopes at the start of the body of a function with `parameters`.
    pub(crate) fn of_body(parameters: &[&str]) -> Self {
        let local = |&name: &&str| Local { name: name.into(), is_const: false, value: None };
        Self { is_body: true, locals: parameters.iter().map(local).collect(), ..Self::default() }
    }

    /// Sets the role of each of `tokens`.
    pub(crate) fn resolve(mut self, tokens: &mut [Token]) {
        for at in 0..tokens.len() {
            tokens[at].role = self.advance(&tokens[at], tokens.get(at + 1));
        }
    }

    /// The local that `name` means here, if it means one.
    fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| &*local.name == name)
    }

    /// Whether `name` means a `let`, a `var` or a parameter here.
    pub(super) fn is_variable(&self, name: &str) -> bool {
        self.local(name).is_some_and(|local| !local.is_const)
    }

    /// The innermost local `const` called `name`, even if a variable shadows it.
    pub(super) fn constant(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rfind(|local| local.is_const && &*local.name == name)
    }

    /// The local `const` whose initialiser is being read.
    pub(super) fn pending_constant(&mut self) -> Option<&mut Local> {
        self.pending.last_mut().filter(|local| local.is_const)
    }

    /// Whether commas separate the items here: members, parameters or arguments.
    pub(super) fn is_in_list(&self) -> bool {
        !matches!(self.brackets.last(), None | Some(Bracket::Block { .. } | Bracket::Index))
    }

    /// Moves past `token`, which `next` follows, and gives its role.
    pub(super) fn advance(&mut self, token: &Token, next: Option<&Token>) -> NameRole {
        if token.is_identifier() {
            return self.word(token, next.map_or("", |next| &next.text));
        }
        self.expected = match (self.expected, &*token.text) {
            (Expected::AddressSpace, ">") => Expected::NewName { is_const: false },
            (Expected::PointerSpace, "<") => Expected::PointerSpace,
            (_, ";") => Expected::Anything,
            (unfinished @ (Expected::AddressSpace | Expected::Directive), _) => unfinished,
            (_, ".") => Expected::Member,
            (_, "@") => Expected::Attribute,
            _ => Expected::Anything,
        };
        self.mark(&token.text);
        NameRole::Other
    }

    fn mark(&mut self, mark: &str) {
        match mark {
            ";" => self.locals.append(&mut self.pending),
            "(" => self.brackets.push(self.next_bracket.take().unwrap_or(Bracket::Arguments)),
            "[" => self.brackets.push(Bracket::Index),
            "{" => {
                let outer_locals = self.locals_before_for.take().unwrap_or(self.locals.len());
                let bracket = self.next_bracket.take().unwrap_or(Bracket::Block { outer_locals });
                self.brackets.push(bracket);
                self.locals.append(&mut self.pending);
            }
            ")" | "]" | "}" => {
                if let Some(Bracket::Block { outer_locals }) = self.brackets.pop() {
                    self.locals.truncate(outer_locals);
                }
            }
            _ => {}
        }
    }

    fn word(&mut self, token: &Token, next: &str) -> NameRole {
        let expected = self.expected;
        if !matches!(expected, Expected::AddressSpace | Expected::Directive) {
            self.expected = Expected::Anything;
        }
        match (expected, self.brackets.last()) {
            (Expected::Attribute, _) => {
                if matches!(&*token.text, "builtin" | "diagnostic" | "interpolate") {
                    self.next_bracket = Some(Bracket::FixedWords);
                }
                NameRole::Other
            }
            (Expected::AddressSpace | Expected::PointerSpace, _)
            | (Expected::Member | Expected::Directive, _)
            | (_, Some(Bracket::FixedWords)) => NameRole::Other,
            (Expected::NewName { .. }, None) if !self.is_body => NameRole::Declaration,
            (Expected::NewName { is_const }, _) => self.declare_local(token, is_const),
            (_, Some(Bracket::Members)) if next == ":" => NameRole::Other,
            (_, Some(Bracket::Parameters)) if next == ":" => self.declare_local(token, false),
            _ => self.keyword_or_use(&token.text, next),
        }
    }

    fn declare_local(&mut self, name: &Token, is_const: bool) -> NameRole {
        self.pending.push(Local { name: name.text.clone(), is_const, value: None });
        NameRole::Local
    }

    fn keyword_or_use(&mut self, word: &str, next: &str) -> NameRole {
        match word {
            "var" if next == "<" => self.expected = Expected::AddressSpace,
            "alias" | "const" | "let" | "override" | "var" => {
                self.expected = Expected::NewName { is_const: word == "const" };
            }
            "fn" | "struct" => {
                self.expected = Expected::NewName { is_const: false };
                self.next_bracket =
                    Some(if word == "fn" { Bracket::Parameters } else { Bracket::Members });
            }
            "diagnostic" | "enable" | "requires" => self.expected = Expected::Directive,
            "for" => self.locals_before_for = Some(self.locals.len()),
            "_" | "break" | "case" | "const_assert" | "continue" | "continuing" | "default"
            | "discard" | "else" | "false" | "if" | "loop" | "return" | "switch" | "true"
            | "while" => {}
            _ if self.local(word).is_some() => return NameRole::Local,
            "ptr" if next == "<" => {
                self.expected = Expected::PointerSpace;
                return NameRole::Global;
            }
            _ => return NameRole::Global,
        }
        NameRole::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wgsl::tokenize;

    /// The first letter of the role of each `a` in `source`.
    fn roles_of_a(source: &str) -> String {
        let mut tokens = tokenize(source, 0).unwrap();
        Scopes::of_module().resolve(&mut tokens);
        let letter = |token: &Token| format!("{:?}", token.role).remove(0);
        tokens.iter().filter(|token| token.is("a")).map(letter).collect()
    }

    #[test]
    fn a_local_is_in_scope_from_its_end_to_the_end_of_its_block() {
        assert_eq!(roles_of_a("fn f() { a; { let a = a; a; } a; }"), "GLGLG");
        assert_eq!(roles_of_a("fn f() { var<function> a: a; a; } const a = 1;"), "LGLD");
        assert_eq!(roles_of_a("fn f() { for (var a = a; a < 2; a++) { a; } a; }"), "LGLLLG");
        assert_eq!(roles_of_a("fn f() { loop { let a = 1; continuing { a; } } a; }"), "LLG");
    }

    #[test]
    fn a_parameter_is_in_scope_only_in_the_body() {
        assert_eq!(roles_of_a("fn f(a: a, b: array<u32, a>) -> a { a; } fn g() { a; }"), "LGGGLG");
    }

    #[test]
    fn members_attributes_and_directives_name_nothing() {
        assert_eq!(roles_of_a("enable a; struct S { @builtin(a) a: a, @size(a) b: u32 }"), "OOOGG");
        assert_eq!(roles_of_a("fn f() { switch b.a { case a: { } } } var<private> a: u32;"), "OGD");
    }
}
