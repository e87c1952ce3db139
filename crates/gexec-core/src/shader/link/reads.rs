//! Makes a program's reads look to the driver as they do when it runs alone.
//!
//! WGSL lets a driver contract and reorder a program's own float operations, and its choice depends on
//! what it knows of the operands. In a linked module it would know more than in the program's own:
//!
//! | It would know | And so round this differently | Unless each read is hidden behind |
//! | --- | --- | --- |
//! | That a value is the same for all items, so it can leave the loop over them | `u * v + a[i] * w` | A zero that depends on the item |
//! | That two reads of a register give one value | `a[i] * (a[i] * w)` | A zero of its own |
//! | What was last stored to a register | `c[i] *= u; c[i] += v;` | The same |
//!
//! Mesa knows the last two of a buffer as well, so there hiding them would itself change the rounding.
//!
//! This follows what drivers were seen to do, and WGSL has no way to bind them. NVIDIA's still treats some
//! sums of two products differently, and some chains of statements.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Place;
use super::part::{Part, Variable};
use crate::base::element::{Shape, WgslType};
use crate::shader::{ItemForm, Source};
use crate::wgsl::{NameRole, Token, scan};

/// A private variable that is zero, and that the driver takes to differ by item and by program.
pub(super) const ITEM_ZERO: &str = "gexec_item_zero";

/// The mask of all reads that the driver may take for one value.
const SHARED_MASK: u32 = u32::MAX;

/// The reads that have been hidden in the parts of one module.
pub(super) struct HiddenReads {
    keeps_reads_apart: bool,
    /// The scalar and the width of each type for which a function is needed.
    types: BTreeSet<(&'static str, usize)>,
    masks: u32,
}

/// The tokens of a reference to a scalar or a vector, such as `bodies[i].position`.
struct Access {
    tokens: Range<usize>,
    scalar: &'static str,
    width: usize,
}

impl HiddenReads {
    pub(super) fn new(keeps_reads_apart: bool) -> Self {
        Self { keeps_reads_apart, types: BTreeSet::new(), masks: 0 }
    }

    /// Hides the reads of `part`, whose variables must not have been replaced yet.
    pub(super) fn hide(&mut self, part: &mut Part<'_>) {
        let is_users = !part.is_host && !part.linked.is_built_in;
        if !is_users || matches!(part.linked.form, Some(ItemForm::Sweep { .. })) {
            return;
        }
        let tokens = part.tokens();
        // Integers matter only if they can become floats.
        let hides_integers = (0..tokens.len()).any(|at| is_conversion_to_float(tokens, at));
        let mut insertions = Vec::new();
        for variable in &part.variables {
            let shares_place =
                part.variables.iter().filter(|it| it.place == variable.place).count() > 1;
            self.hide_variable(tokens, variable, shares_place, hides_integers, &mut insertions);
        }
        if hides_integers {
            self.hide_counts(part, &mut insertions);
        }
        part.has_hidden_reads = !insertions.is_empty();
        part.insert(insertions);
    }

    /// Hides the calls of `loop_iteration`, `item_count` and each buffer's `_len`.
    fn hide_counts(&mut self, part: &Part<'_>, insertions: &mut Vec<(usize, Vec<Token>)>) {
        let tokens = part.tokens();
        let mut counts = vec![part.name("loop_iteration"), part.name("item_count")];
        counts.extend(part.variables.iter().map(|variable| format!("{}_len", variable.name)));
        // The program may have declared something else under one of those names.
        let declares_count = |at: usize, name: &str| {
            tokens[at].role == NameRole::Declaration
                && scan::matches(tokens, at, &[name, "(", ")", "-", ">", "u32"])
        };
        counts.retain(|name| (0..tokens.len()).any(|at| declares_count(at, name)));
        for at in 0..tokens.len() {
            if counts.iter().any(|name| tokens[at].refers_to(name)) {
                let access = Access { tokens: at..at + 3, scalar: "u32", width: 1 };
                self.wrap(tokens, &access, SHARED_MASK, insertions);
            }
        }
    }

    fn hide_variable(
        &mut self,
        tokens: &[Token],
        variable: &Variable<'_>,
        shares_place: bool,
        hides_integers: bool,
        insertions: &mut Vec<(usize, Vec<Token>)>,
    ) {
        let is_of_layout = |source| matches!(source, Source::Field(_) | Source::Leaf(_));
        let Some(binding) = variable.binding.filter(|it| is_of_layout(it.source)) else { return };
        let is_buffer = variable.item.is_some();
        let Some(ty) = (if is_buffer { &binding.item } else { &binding.uniform }) else { return };
        let uses =
            Vec::from_iter((0..tokens.len()).filter(|&at| tokens[at].refers_to(&variable.name)));
        let is_register = matches!(variable.place, Place::Register(_));
        if is_register && !self.keeps_reads_apart {
            return;
        }
        for (order, &at) in uses.iter().enumerate() {
            let Some(access) = Access::at(tokens, at, ty, is_buffer) else { continue };
            let own = &tokens[access.tokens.clone()];
            let is_hidden = match is_register {
                true => (order > 0 || shares_place) && access.scalar == "f32",
                // What a local variable indexes most likely differs by item anyway.
                false => {
                    (access.scalar == "f32" || hides_integers)
                        && own.iter().all(|token| token.role != NameRole::Local)
                }
            };
            if !is_hidden || scan::is_borrowed(tokens, at) {
                continue;
            }
            self.masks += 1;
            let mask = if is_buffer && self.keeps_reads_apart { self.masks } else { SHARED_MASK };
            if !starts_statement(tokens, at) {
                self.wrap(tokens, &access, mask, insertions);
            } else if is_register && is_repeatable_update(tokens, &access) {
                let [start, end] =
                    self.call(&access, mask).map(|text| [Token::generated(text, &own[0])]);
                let mark = |text| [Token::generated(text, &own[0])];
                insertions.push((at, [own, &mark("="), &start, own, &end, &mark(";")].concat()));
            }
        }
    }

    fn wrap(
        &mut self,
        tokens: &[Token],
        access: &Access,
        mask: u32,
        insertions: &mut Vec<(usize, Vec<Token>)>,
    ) {
        let Range { start, end } = access.tokens;
        for (at, text) in [start, end].into_iter().zip(self.call(access, mask)) {
            insertions.push((at, vec![Token::generated(text, &tokens[start])]));
        }
    }

    /// The texts before and after `access` that hide it.
    fn call(&mut self, access: &Access, mask: u32) -> [String; 2] {
        self.types.insert((access.scalar, access.width));
        [format!("gexec_hide_{}x{}(", access.scalar, access.width), format!(", {mask}u)")]
    }

    /// The variable and the functions that the hidden reads use.
    pub(super) fn declarations(&self) -> String {
        let function = |&(scalar, width): &(&str, usize)| {
            let of = |scalar| {
                if width == 1 { str::to_owned(scalar) } else { format!("vec{width}<{scalar}>") }
            };
            let (ty, words) = (of(scalar), of("u32"));
            format!(
                "\nfn gexec_hide_{scalar}x{width}(value: {ty}, mask: u32) -> {ty} {{ \
                 return bitcast<{ty} >(bitcast<{words} >(value) ^ {words}({ITEM_ZERO} & mask)); }}"
            )
        };
        let variable = self.types.first().map(|_| format!("\nvar<private> {ITEM_ZERO}: u32;"));
        variable.into_iter().chain(self.types.iter().map(function)).collect()
    }
}

impl Access {
    /// Follows the members and indices after the variable at `at`, if they lead to a scalar or a vector.
    /// `ty` is that of the variable, or of its items if it is a buffer.
    fn at(tokens: &[Token], at: usize, mut ty: &WgslType, is_buffer: bool) -> Option<Self> {
        let after_index =
            |at: usize| tokens.get(at)?.is("[").then(|| scan::closing(tokens, at) + 1);
        let mut end = if is_buffer { after_index(at + 1)? } else { at + 1 };
        loop {
            (ty, end) = match *ty.shape() {
                Shape::Scalar(scalar) => return Some(Self { tokens: at..end, scalar, width: 1 }),
                Shape::Vector(scalar, width) => {
                    return Some(Self { tokens: at..end, scalar, width });
                }
                Shape::Array(ref item, _) => (item, after_index(end)?),
                Shape::Struct { ref members, .. } => {
                    let mut members = members.iter();
                    (&members.find(|it| scan::matches(tokens, end, &[".", &it.name]))?.ty, end + 2)
                }
                Shape::Matrix { .. } | Shape::Atomic(_) => return None,
            };
        }
    }
}

/// Whether the name at `at` is where the target of an assignment would be.
fn starts_statement(tokens: &[Token], at: usize) -> bool {
    let before = tokens[..at].iter().rfind(|token| !token.is("("));
    before.is_none_or(|token| matches!(&*token.text, ";" | "{" | "}" | "for"))
}

/// Whether `access` starts a statement such as `c[i].x += y;`, which another can go before, and has no
/// index but the item's.
fn is_repeatable_update(tokens: &[Token], access: &Access) -> bool {
    let Range { start, end } = access.tokens;
    let operator = if tokens[end].is(".") { end + 2 } else { end };
    ["+", "-", "*", "/"].iter().any(|mark| scan::matches(tokens, operator, &[mark, "="]))
        && !tokens[start - 1].is("(")
        && scan::find(tokens, start, ";").is_some()
        && tokens[start..end].iter().filter(|token| token.is("[")).count() == 1
}

/// Whether the tokens at `at` are like `f32(`, `vec2f(` or the end of `vec2<f32>(`.
fn is_conversion_to_float(tokens: &[Token], at: usize) -> bool {
    matches!(&*tokens[at].text, "f32" | "vec2f" | "vec3f" | "vec4f")
        && (scan::matches(tokens, at + 1, &["("]) || scan::matches(tokens, at + 1, &[">", "("]))
}
