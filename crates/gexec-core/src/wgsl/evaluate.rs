//! Evaluates the integer and boolean constants in `@if` and `@unroll`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Scopes, Token, WgslError, scan};

/// The module-scope constants that the preprocessor can use. Booleans are 0 and 1.
#[derive(Debug, Default)]
pub(crate) struct Constants {
    /// Values given from outside, and module constants that have been worked out.
    values: RefCell<HashMap<Arc<str>, i64>>,
    /// The expression of each `const`. They may come in any order, so each is evaluated on demand.
    initialisers: HashMap<Arc<str>, Vec<Token>>,
}

/// Binary operators, loosest first. Within a level, longer spellings come first.
const LEVELS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const MAX_DEPTH: usize = 32;

impl Constants {
    pub(crate) fn set(&mut self, name: &str, value: i64) {
        self.values.get_mut().insert(name.into(), value);
    }

    /// Adds each outermost `const NAME = …;` of `tokens` that is not under an `@if` or `@else`. It
    /// replaces an earlier one of the same name.
    pub(crate) fn add_declarations(&mut self, tokens: &[Token]) {
        for at in scan::level(tokens, 0).filter(|&at| tokens[at].is("const")) {
            let conditional = at > 0 && (tokens[at - 1].is(")") || tokens[at - 1].is("else"));
            let bounds = scan::find(tokens, at, "=").zip(scan::find(tokens, at, ";"));
            if let Some((equals, end)) = bounds.filter(|(equals, end)| equals < end && !conditional)
            {
                self.initialisers
                    .insert(tokens[at + 1].text.clone(), tokens[equals + 1..end].to_vec());
            }
        }
    }

    /// The value of the expression `tokens`, whose names mean the constants in `scopes` and never
    /// its variables. An error points at `near` if the expression ends too early.
    pub(super) fn evaluate(
        &self,
        tokens: &[Token],
        scopes: &Scopes,
        near: &Token,
    ) -> Result<i64, WgslError> {
        Parser { constants: self, scopes, tokens, near, at: 0, depth: 0 }.whole()
    }
}

struct Parser<'a> {
    constants: &'a Constants,
    scopes: &'a Scopes,
    tokens: &'a [Token],
    near: &'a Token,
    at: usize,
    depth: usize,
}

impl Parser<'_> {
    fn error(&self, message: &str) -> WgslError {
        WgslError::at(self.tokens.get(self.at).unwrap_or(self.near), message)
    }

    fn whole(&mut self) -> Result<i64, WgslError> {
        if self.depth > MAX_DEPTH {
            return Err(self.error("this constant nests too deeply, or depends on itself"));
        }
        let value = self.binary(0)?;
        if self.at < self.tokens.len() {
            return Err(self.error("`@if` and `@unroll` cannot evaluate this"));
        }
        Ok(value)
    }

    fn nested(&self, tokens: &[Token]) -> Result<i64, WgslError> {
        Parser { tokens, at: 0, depth: self.depth + 1, ..*self }.whole()
    }

    fn eat(&mut self, operator: &str) -> bool {
        let marks: Vec<&str> = operator.split_inclusive(|_| true).collect();
        let found = scan::matches(self.tokens, self.at, &marks);
        self.at += if found { marks.len() } else { 0 };
        found
    }

    fn binary(&mut self, level: usize) -> Result<i64, WgslError> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.binary(level + 1)?;
            left = apply(operator, left, right)
                .ok_or_else(|| self.error("this constant overflows or divides by zero"))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<i64, WgslError> {
        if self.eat("!") {
            Ok(i64::from(self.primary()? == 0))
        } else if self.eat("-") {
            Ok(self.primary()?.saturating_neg())
        } else {
            self.primary()
        }
    }

    fn primary(&mut self) -> Result<i64, WgslError> {
        let token = self.tokens.get(self.at).ok_or_else(|| self.error("expected a constant"))?;
        let open = self.at + usize::from(token.is_word());
        if !scan::matches(self.tokens, open, &["("]) {
            self.at += 1;
            return self.value_of(token);
        }
        let close = scan::closing(self.tokens, open);
        let commas = scan::level(self.tokens, open + 1).filter(|&at| self.tokens[at].is(","));
        let mut arguments = Vec::new();
        let mut start = open + 1;
        for end in commas.chain([close]) {
            arguments.push(self.nested(&self.tokens[start..end])?);
            start = end + 1;
        }
        let value = match (&*token.text, &arguments[..]) {
            ("(" | "u32" | "i32", &[value]) => value,
            ("min", &[a, b]) => a.min(b),
            ("max", &[a, b]) => a.max(b),
            ("select", &[no, _, 0]) => no,
            ("select", &[_, yes, _]) => yes,
            _ => return Err(self.error("`@if` and `@unroll` cannot evaluate this call")),
        };
        self.at = close + 1;
        Ok(value)
    }

    fn value_of(&self, token: &Token) -> Result<i64, WgslError> {
        let name = &token.text;
        let error = |problem: &str| WgslError::at(token, format!("`{name}` {problem}"));
        if let Some(constant) = self.scopes.constant(name) {
            return constant.value.ok_or_else(|| {
                error(
                    "is a local constant that `@if` and `@unroll` cannot evaluate; make it a plain \
                     integer or boolean",
                )
            });
        }
        let Constants { values, initialisers } = self.constants;
        if let Some(value) = values.borrow().get(name).copied().or_else(|| literal(name)) {
            return Ok(value);
        }
        let tokens = initialisers.get(name).ok_or_else(|| {
            error(if self.scopes.is_variable(name) {
                "is a `let`, a `var` or a parameter, and `@if` and `@unroll` need a constant; make \
                 it a `const`"
            } else {
                "is not an integer or boolean constant of the module"
            })
        })?;
        // The initialiser is at module scope, so it sees none of the locals here.
        let scopes = &Scopes::of_module();
        let value = Parser { scopes, tokens, at: 0, depth: self.depth + 1, ..*self }.whole()?;
        values.borrow_mut().insert(name.clone(), value);
        Ok(value)
    }
}

fn literal(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'i']);
    match (text, digits.strip_prefix("0x")) {
        ("true", _) => Some(1),
        ("false", _) => Some(0),
        (_, Some(hex)) => i64::from_str_radix(hex, 16).ok(),
        (_, None) => digits.parse().ok(),
    }
}

fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "<<" => a.checked_shl(b.try_into().ok()?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "||" => Some((a != 0 || b != 0).into()),
        "&&" => Some((a != 0 && b != 0).into()),
        "==" => Some((a == b).into()),
        "!=" => Some((a != b).into()),
        "<=" => Some((a <= b).into()),
        ">=" => Some((a >= b).into()),
        "<" => Some((a < b).into()),
        ">" => Some((a > b).into()),
        _ => None,
    }
}
