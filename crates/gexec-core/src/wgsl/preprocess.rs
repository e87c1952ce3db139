//! Expands `@if(…)`, `@else` and `@unroll`.
//!
//! wgpu guards every loop against running forever, which keeps drivers from unrolling it and so
//! moves its arrays from registers to memory. Unrolling in the text avoids that without `unsafe`.

use super::{Constants, Fault, Token, scan};

/// Far more than a useful kernel has, and little enough to refuse at once.
const MAX_TOKENS: usize = 1 << 20;
const MAX_DEPTH: usize = 64;

pub(crate) fn preprocess(tokens: &[Token], constants: &mut Constants) -> Result<Vec<Token>, Fault> {
    let mut expander = Expander { constants, output: Vec::new(), depth: 0 };
    expander.expand(tokens)?;
    Ok(expander.output)
}

struct Expander<'a> {
    constants: &'a mut Constants,
    output: Vec<Token>,
    depth: usize,
}

impl Expander<'_> {
    fn expand(&mut self, tokens: &[Token]) -> Result<(), Fault> {
        self.depth += 1;
        let mut open: Vec<&Token> = Vec::new();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            if self.depth > MAX_DEPTH {
                return Err(Fault::at(token, "`@if` and `@unroll` nest too deeply"));
            } else if scan::matches(tokens, at, &["@", "if", "("]) {
                at = self.conditional(tokens, at, open.last().is_some_and(|last| last.is("(")))?;
            } else if scan::matches(tokens, at, &["@", "unroll"]) {
                at = self.unroll(tokens, at)?;
            } else {
                if token.opens() {
                    open.push(token);
                } else if token.closes() {
                    open.pop();
                }
                self.output.push(token.clone());
                at += 1;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Expands the `@if` at `at` with its `@else`, and gives the index after them.
    fn conditional(&mut self, tokens: &[Token], at: usize, in_list: bool) -> Result<usize, Fault> {
        let close = scan::closing(tokens, at + 2);
        let holds = self.constants.evaluate(&tokens[at + 3..close], &tokens[at])? != 0;
        let then = close + 1..item_end(tokens, close + 1, in_list);
        let otherwise = if scan::matches(tokens, then.end, &["@", "else"]) {
            then.end + 2..item_end(tokens, then.end + 2, in_list)
        } else {
            then.end..then.end
        };
        let end = otherwise.end;
        self.expand(&tokens[if holds { then } else { otherwise }])?;
        Ok(end)
    }

    /// Expands the `@unroll` at `at`, and gives the index after its loop. If it has a condition
    /// that is false, the loop stays a loop, and the index is that of its body.
    fn unroll(&mut self, tokens: &[Token], at: usize) -> Result<usize, Fault> {
        let (near, mut keyword, mut is_wanted) = (&tokens[at], at + 2, true);
        if scan::matches(tokens, keyword, &["("]) {
            let close = scan::closing(tokens, keyword);
            is_wanted = self.constants.evaluate(&tokens[keyword + 1..close], near)? != 0;
            keyword = close + 1;
        }
        let Loop { counter, start, end, body } = Loop::parse(tokens, keyword).ok_or_else(|| {
            Fault::at(near, "`@unroll` needs the form `for (var k = START; k < END; k++) { … }`")
        })?;
        if let Some(jump) = stray_jump(&tokens[body.clone()]) {
            return Err(Fault::at(jump, format!("an unrolled loop cannot `{}`", jump.text)));
        }
        let values = self.constants.evaluate(start, near)?..self.constants.evaluate(end, near)?;
        if !is_wanted {
            // The counter is a `u32` here too, so that the body means the same either way.
            let (name, start, end) = (&*counter.text, values.start, values.end);
            let head = format!("for (var {name} = {start}u; {name} < {end}u; {name}++)");
            self.output.push(Token::generated(head, counter));
            return Ok(body.start);
        }
        for value in values {
            if self.output.len() > MAX_TOKENS {
                return Err(Fault::at(near, "this loop is too long to unroll"));
            }
            let words = ["{", "const", &counter.text, "=", &format!("{value}u"), ";"];
            self.output.extend(words.map(|word| Token::generated(word, counter)));
            self.constants.counters.push((counter.text.clone(), value));
            self.expand(&tokens[body.clone()])?;
            self.constants.counters.pop();
            self.output.push(Token::generated("}", near));
        }
        Ok(body.end)
    }
}

/// The index after the declaration, statement or parameter that starts at `start`.
fn item_end(tokens: &[Token], start: usize, in_list: bool) -> usize {
    let mut end = start;
    for at in scan::level(tokens, start) {
        let token = &tokens[at];
        end = if token.opens() { scan::closing(tokens, at) + 1 } else { at + 1 };
        let block_ends = token.is("{") && !scan::matches(tokens, end, &["else"]);
        if block_ends || token.is(";") || (in_list && token.is(",")) {
            break;
        }
    }
    end
}

struct Loop<'a> {
    counter: &'a Token,
    start: &'a [Token],
    end: &'a [Token],
    /// With its braces.
    body: std::ops::Range<usize>,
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
        let tokens = tokenize(source, 0).map_err(|fault| fault.message)?;
        let mut constants = Constants::default();
        constants.set("ON", 1);
        constants.learn(&tokens);
        let tokens = preprocess(&tokens, &mut constants).map_err(|fault| fault.message)?;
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
        assert_eq!(with("!ON").unwrap(), "for (var k = 0u; k < 1u; k++){x;}y;");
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
        assert!(expand("const A = A; @if(A) x;").unwrap_err().contains("itself"));
        let endless = "@unroll for (var k = 0; k < 0xffffffffu; k++) {}";
        assert!(expand(endless).unwrap_err().contains("too long"));
    }
}
