//! Finds out from naga's module which items of each buffer a per-item function can reach, and what
//! kind of loops it has. Both are followed through calls.

use std::collections::{HashMap, HashSet};

use naga::{AddressSpace, Block, Expression, Function, Handle, Module, ScalarKind, Statement};

use crate::wgsl::inner_blocks;

/// The items of a buffer that the work for item `i` can reach. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Indexing {
    #[default]
    Never,
    /// Item `i` alone.
    OwnItem,
    /// Also items at constant indices, which are the same for every `i`.
    Constant,
    Anywhere,
}

/// The loops in the work for one item, from the cheapest kind to the dearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loops {
    #[default]
    None,
    /// Each ends at an index that a buffer holds, as over a row of a sparse matrix. The work of all
    /// items together then tends to follow the sizes of the buffers.
    OverRanges,
    /// Nothing is known of their cost.
    Any,
}

/// What some functions of a module do, with all that they call.
pub(super) struct ItemWork<'a> {
    module: &'a Module,
    /// The functions that are called and not yet visited, and for each parameter whether it is always
    /// the item's index.
    own_parameters: HashMap<Handle<Function>, Vec<bool>>,
    indexing: HashMap<&'a str, Indexing>,
    reached: HashSet<&'a str>,
    pub(super) loops: Loops,
}

impl<'a> ItemWork<'a> {
    /// Follows the function `per_item`, whose first parameter is the item's index, and the `others`,
    /// which run once for each invocation. Their loops do not count.
    pub(super) fn new(module: &'a Module, per_item: &str, others: &[&str]) -> Self {
        let mut this = Self::of(module, per_item, true);
        for other in others {
            let other = Self::of(module, other, false);
            this.reached.extend(other.reached);
            other.indexing.into_iter().for_each(|(buffer, indexing)| this.note(buffer, indexing));
        }
        this
    }

    /// It does not see accesses through a pointer to the whole buffer.
    pub(super) fn indexing_of(&self, buffer: &str) -> Indexing {
        self.indexing.get(buffer).copied().unwrap_or_default()
    }

    pub(super) fn reaches(&self, function: &str) -> bool {
        self.reached.contains(function)
    }

    fn of(module: &'a Module, root: &str, takes_index: bool) -> Self {
        let (own_parameters, indexing, reached) = Default::default();
        let mut this = Self { module, own_parameters, indexing, reached, loops: Loops::None };
        // naga puts a function after all that it calls, so this visits it after all its callers.
        for (handle, function) in module.functions.iter().rev() {
            if function.name.as_deref() == Some(root) {
                let own = (0..function.arguments.len()).map(|at| takes_index && at == 0);
                this.own_parameters.insert(handle, own.collect());
            }
            if let Some(own) = this.own_parameters.remove(&handle) {
                this.reached.extend(function.name.as_deref());
                this.accesses(function, &own);
                this.calls_and_loops(function, &own, &function.body);
            }
        }
        this
    }

    fn note(&mut self, buffer: &'a str, indexing: Indexing) {
        let known = self.indexing.entry(buffer).or_default();
        *known = indexing.max(*known);
    }

    fn accesses(&mut self, function: &Function, own: &[bool]) {
        for (_, expression) in function.expressions.iter() {
            let (base, indexing) = match *expression {
                Expression::Access { base, index } if is_own_index(function, own, index) => {
                    (base, Indexing::OwnItem)
                }
                Expression::Access { base, .. } => (base, Indexing::Anywhere),
                Expression::AccessIndex { base, .. } => (base, Indexing::Constant),
                _ => continue,
            };
            if let Some(buffer) = self.buffer(function, base) {
                self.note(buffer, indexing);
            }
        }
    }

    fn calls_and_loops(&mut self, function: &Function, own: &[bool], block: &Block) {
        for statement in block {
            match statement {
                Statement::Call { function: callee, arguments, .. } => {
                    let known = self.own_parameters.entry(*callee);
                    let known = known.or_insert_with(|| vec![true; arguments.len()]);
                    for (is_own, &argument) in known.iter_mut().zip(arguments) {
                        *is_own &= is_own_index(function, own, argument);
                    }
                }
                Statement::Loop { body, .. } => {
                    let is_over_range = self.ends_at_loaded_index(function, body);
                    self.loops =
                        self.loops.max(if is_over_range { Loops::OverRanges } else { Loops::Any });
                }
                _ => {}
            }
            for inner in inner_blocks(statement) {
                self.calls_and_loops(function, own, inner);
            }
        }
    }

    /// Whether the loop with this `body` starts with a test such as `k < offsets[i + 1u]`.
    fn ends_at_loaded_index(&self, function: &Function, body: &Block) -> bool {
        let expressions = &function.expressions;
        let first = body.iter().find(|statement| !matches!(statement, Statement::Emit(_)));
        let Some(Statement::If { condition, reject, .. }) = first else { return false };
        let Expression::Binary { right, .. } = expressions[*condition] else { return false };
        let Expression::Load { pointer } = expressions[right] else { return false };
        matches!(reject.first(), Some(Statement::Break))
            && matches!(expressions[pointer], Expression::Access { base, .. }
                if self.buffer(function, base).is_some())
    }

    /// The name of the storage buffer that `expression` is, if it is one.
    fn buffer(&self, function: &Function, expression: Handle<Expression>) -> Option<&'a str> {
        let Expression::GlobalVariable(global) = function.expressions[expression] else {
            return None;
        };
        let variable = &self.module.global_variables[global];
        variable.name.as_deref().filter(|_| matches!(variable.space, AddressSpace::Storage { .. }))
    }
}

fn is_own_index(function: &Function, own: &[bool], index: Handle<Expression>) -> bool {
    match function.expressions[index] {
        Expression::FunctionArgument(at) => own[at as usize],
        #[cfg(feature = "wgpu-30")]
        Expression::As { expr, kind: ScalarKind::Uint | ScalarKind::Sint, convert: Some(4) } => {
            is_own_index(function, own, expr)
        }
        #[cfg(not(feature = "wgpu-30"))]
        Expression::As {
            expr,
            target: naga::Scalar { kind: ScalarKind::Uint | ScalarKind::Sint, width: 4 },
        } => is_own_index(function, own, expr),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work(body: &str) -> (Indexing, Loops) {
        let source = format!(
            "@group(0) @binding(0) var<storage> data: array<u32>;
            fn at(first: u32, index: u32) -> u32 {{ return data[index]; }}
            fn item(i: u32) {{ {body} }}"
        );
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let work = ItemWork::new(&module, "item", &[]);
        (work.indexing_of("data"), work.loops)
    }

    #[test]
    fn the_own_index_is_followed_through_names_casts_and_calls() {
        for (body, expected) in [
            ("", Indexing::Never),
            ("let j = i; _ = data[j] + data[i32(i)];", Indexing::OwnItem),
            ("_ = at(0u, i);", Indexing::OwnItem),
            ("_ = data[i] + data[0];", Indexing::Constant),
            ("_ = at(i, i) + at(i, 1u);", Indexing::Anywhere),
            ("var j = i; _ = data[j];", Indexing::Anywhere),
            ("_ = data[u32(f32(i))];", Indexing::Anywhere),
        ] {
            assert_eq!(work(body).0, expected, "{body}");
        }
    }

    #[test]
    fn only_a_loop_to_a_loaded_index_is_over_a_range() {
        let over_row = "for (var k = data[i]; k < data[i + 1u]; k++) {}";
        assert_eq!(work(over_row).1, Loops::OverRanges);
        assert_eq!(work("for (var k = 0u; k < data[0]; k++) {}").1, Loops::Any);
        assert_eq!(work(&format!("while i < 9u {{ {over_row} }}")).1, Loops::Any);
    }
}
