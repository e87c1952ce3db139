//! Expands `@if(…)`, `@else` and `@unroll`.
//!
//! wgpu guards every loop against running forever, which keeps drivers from unrolling it and so
//! moves its arrays from registers to memory. Unrolling in the text avoids that without `unsafe`.

use std::ops::Range;

use super::{Constants, Scopes, Token, WgslError, scan, tokenize_near};

/// Far more than a useful kernel has, and little enough to refuse at once.
const MAX_TOKENS: usize = 1 << 20;
const MAX_DEPTH: usize = 64;

/// Expands the text `tokens`, which starts within `scopes`, and resolves the roles in the result.
pub(crate) fn preprocess(
    tokens: &[Token],
    constants: &Constants,
    scopes: Scopes,
) -> Result<Vec<Token>, WgslError> {
    let mut expander = Expander { constants, scopes, output: Vec::new(), depth: 0 };
    expander.expand(tokens)?;
    Ok(expander.output)
}

struct Expander<'a> {
    constants: &'a Constants,
    /// The scopes at the end of `output`.
    scopes: Scopes,
    output: Vec<Token>,
    depth: usize,
}

impl Expander<'_> {
    fn expand(&mut self, tokens: &[Token]) -> Result<(), WgslError> {
        self.depth += 1;
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if self.depth > MAX_DEPTH {
                return Err(WgslError::at(token, "`@if` and `@unroll` nest too deeply"));
            } else if token.is("@") && scan::matches(tokens, at + 1, &["if", "("]) {
                at = self.conditional(tokens, at)?;
            } else if token.is("@") && scan::matches(tokens, at + 1, &["unroll"]) {
                at = self.unroll(tokens, at)?;
            } else {
                self.emit(token, tokens.get(at + 1));
                at += 1;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn emit(&mut self, token: &Token, next: Option<&Token>) {
        if token.is(";") && self.scopes.pending_constant().is_some() {
            let value = self.value_of_last_constant(token);
            if let Some(constant) = self.scopes.pending_constant() {
                constant.value = value;
            }
        }
        let role = self.scopes.advance(token, next);
        self.output.push(Token { role, ..token.clone() });
    }

    /// The value of the local `const` that the output ends with. It has none if it is a float, say,
    /// which is an error only where `@if` or `@unroll` uses it.
    fn value_of_last_constant(&self, near: &Token) -> Option<i64> {
        let keyword = self.output.iter().rposition(|token| token.is("const"))?;
        let equals = scan::find(&self.output, keyword, "=")?;
        self.evaluate(&self.output[equals + 1..], near).ok()
    }

    fn evaluate(&self, expression: &[Token], near: &Token) -> Result<i64, WgslError> {
        self.constants.evaluate(expression, &self.scopes, near)
    }

    /// Expands the `@if` at `at` with its chain of `@else @if` and `@else`, and gives the index
    /// after them. The conditions after the first true one are not evaluated.
    fn conditional(&mut self, tokens: &[Token], mut at: usize) -> Result<usize, WgslError> {
        let mut chosen = None;
        loop {
            let has_condition = scan::matches(tokens, at, &["@", "if", "("]);
            let start = if has_condition { scan::closing(tokens, at + 2) + 1 } else { at };
            let end = item_end(tokens, start, self.scopes.is_in_list());
            if chosen.is_none()
                && (!has_condition || self.evaluate(&tokens[at + 3..start - 1], &tokens[at])? != 0)
            {
                chosen = Some(start..end);
            }
            if !(has_condition && scan::matches(tokens, end, &["@", "else"])) {
                self.expand(&tokens[chosen.unwrap_or_default()])?;
                return Ok(end);
            }
            at = end + 2;
        }
    }

    /// Expands the `@unroll` at `at`, and gives the index after its loop. The loop stays a loop,
    /// and the index is that of its body, if it has a condition that is false, or if a variable
    /// shadows a constant in its bounds.
    fn unroll(&mut self, tokens: &[Token], at: usize) -> Result<usize, WgslError> {
        let (near, mut keyword, mut is_wanted) = (&tokens[at], at + 2, true);
        if scan::matches(tokens, keyword, &["("]) {
            let close = scan::closing(tokens, keyword);
            is_wanted = self.evaluate(&tokens[keyword + 1..close], near)? != 0;
            keyword = close + 1;
        }
        let Loop { counter, start, end, body } = Loop::parse(tokens, keyword).ok_or_else(|| {
            WgslError::at(
                near,
                "`@unroll` needs the form `for (var k = START; k < END; k++) { … }`",
            )
        })?;
        if let Some(jump) = stray_jump(&tokens[body.clone()]) {
            return Err(WgslError::at(jump, format!("an unrolled loop cannot `{}`", jump.text)));
        }
        let values = self.evaluate(start, near)?..self.evaluate(end, near)?;
        if !is_wanted || self.has_variable(start) || self.has_variable(end) {
            // The counter is a `u32` here too, so that the body means the same either way.
            let name = &*counter.text;
            let (start, end) = (self.bound(start, values.start), self.bound(end, values.end));
            let head = format!("for (var {name} = {start}; {name} < {end}; {name}++)");
            self.expand(&tokenize_near(&head, counter)?)?;
            return Ok(body.start);
        }
        for value in values {
            if self.output.len() > MAX_TOKENS {
                return Err(WgslError::at(near, "this loop is too long to unroll"));
            }
            for word in ["{", "const", &counter.text, "=", &format!("{value}u"), ";"] {
                self.emit(&Token::generated(word, counter), None);
            }
            self.expand(&tokens[body.clone()])?;
            self.emit(&Token::generated("}", near), None);
        }
        Ok(body.end)
    }

    fn has_variable(&self, expression: &[Token]) -> bool {
        expression.iter().any(|token| self.scopes.is_variable(&token.text))
    }

    /// The text of a loop's bound as a `u32`. Unless it has a variable, it is worth `value`.
    fn bound(&self, expression: &[Token], value: i64) -> String {
        if !self.has_variable(expression) {
            return format!("{value}u");
        }
        let text: String = expression.iter().map(|token| &*token.text).collect();
        format!("u32({text})")
    }
}

/// The index after the declaration, statement, parameter or member that starts at `start`.
fn item_end(tokens: &[Token], start: usize, is_in_list: bool) -> usize {
    let mut end = start;
    while let Some(token) = tokens.get(end).filter(|token| !token.closes()) {
        end = if is_in_list || token.opens() { scan::after(tokens, end) } else { end + 1 };
        let block_ends = token.is("{") && !scan::matches(tokens, end, &["else"]);
        if block_ends || token.is(";") || (is_in_list && token.is(",")) {
            break;
        }
    }
    end
}

/// The parts of `for (var counter = start; counter < end; counter++) body`.
struct Loop<'a> {
    counter: &'a Token,
    start: &'a [Token],
    end: &'a [Token],
    /// With its braces.
    body: Range<usize>,
}

impl<'a> Loop<'a> {
    fn parse(tokens: &'a [Token], at: usize) -> Option<Self> {
        let counter = tokens.get(at + 3).filter(|token| token.is_word())?;
        let name = &*counter.text;
        let expect = |at: usize, words: &[&str]| scan::matches(tokens, at, words).then_some(());
        expect(at, &["for", "(", "var", name, "="])?;
        let first = scan::find(tokens, at + 5, ";")?;
        expect(first + 1, &[name, "<"])?;
        let second = scan::find(tokens, first + 3, ";")?;
        expect(second + 1, &[name, "+", "+", ")", "{"])?;
        let body = second + 5..scan::closing(tokens, second + 5) + 1;
        Some(Self { counter, start: &tokens[at + 5..first], end: &tokens[first + 3..second], body })
    }
}

/// A `break` or `continue` that means the unrolled loop, and would silently reach an outer one.
fn stray_jump(body: &[Token]) -> Option<&Token> {
    let (mut at, mut switch_end) = (0, 0);
    while let Some(token) = body.get(at) {
        let block_end = || scan::find(body, at, "{").map_or(at, |open| scan::closing(body, open));
        match &*token.text {
            "for" | "loop" | "while" => at = block_end(),
            "switch" => switch_end = switch_end.max(block_end()),
            "break" if at < switch_end => {}
            "break" | "continue" => return Some(token),
            _ => {}
        }
        at += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wgsl::tokenize;

    fn expand(source: &str) -> Result<String, String> {
        let tokens = tokenize(source, 0).map_err(|error| error.message)?;
        let mut constants = Constants::default();
        constants.set("ON", 1);
        constants.add_declarations(&tokens);
        let tokens =
            preprocess(&tokens, &constants, Scopes::of_body(&[])).map_err(|error| error.message)?;
        Ok(tokens.iter().map(|token| &*token.text).collect())
    }

    #[test]
    fn conditions_keep_one_branch() {
        assert_eq!(expand("@if(ON) a; @else b; c;").unwrap(), "a;c;");
        assert_eq!(expand("@if(!ON) fn f() { a; } @else fn f() { b; }").unwrap(), "fnf(){b;}");
        assert_eq!(expand("@if(2 * 3 > 6) if x { a; } else { b; } c;").unwrap(), "c;");
        assert_eq!(expand("fn f(@if(!ON) a: u32, b: u32) {}").unwrap(), "fnf(b:u32){}");
    }

    #[test]
    fn inner_bounds_see_outer_counters_and_later_constants() {
        let source = "@unroll for (var a = 1u; a < N; a++) {
            @unroll for (var b = 0u; b < a; b++) { x; }
        } const N = max(1u << 1u, 3u);";
        assert_eq!(expand(source).unwrap().matches("x;").count(), 3);
    }

    #[test]
    fn a_loop_is_unrolled_only_if_its_condition_holds() {
        let with = |condition: &str| {
            expand(&format!("@unroll({condition}) for (var k = 0; k < 1; k++) {{ @if(ON) x; }} y;"))
        };
        assert_eq!(with("ON").unwrap(), "{constk=0u;{x;}}y;");
        assert_eq!(with("!ON").unwrap(), "for(vark=0u;k<1u;k++){x;}y;");
        assert!(with("").is_err());
    }

    #[test]
    fn jumps_out_of_an_unrolled_loop_are_refused() {
        let around =
            |body: &str| expand(&format!("@unroll for (var k = 0; k < 2; k++) {{{body}}}"));
        assert!(around("if x { break; }").unwrap_err().contains("cannot `break`"));
        assert!(around("switch x { default { continue; } }").is_err());
        assert!(around("loop { break; } switch x { default { break; } }").is_ok());
    }

    #[test]
    fn runaway_constants_and_loops_are_refused() {
        assert!(expand("@if(A) x; const A = A;").unwrap_err().contains("itself"));
        let endless = "@unroll for (var k = 0; k < 0xffffffffu; k++) {}";
        assert!(expand(endless).unwrap_err().contains("too long"));
    }
}
