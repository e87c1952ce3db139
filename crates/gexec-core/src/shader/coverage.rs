//! Proves that an `each` program reaches item `i` of a buffer for every `i`.
//!
//! naga tells whether a buffer is written, not whether all of it is. The proof here is the
//! simplest that covers real programs: the access is outside every branch and loop, and nothing
//! before it can return.

use naga::{Expression, Handle, Statement};

use super::entry::ITEM_FUNCTION;
use crate::wgsl::inner_blocks;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Coverage {
    pub(super) touches: bool,
    pub(super) writes: bool,
}

/// What the body of a per-item program is sure to do with `buffer[i]`. For a kernel it is nothing.
pub(super) fn of(module: &naga::Module, buffer: &str) -> Coverage {
    let mut coverage = Coverage::default();
    let mut functions = module.functions.iter().map(|(_, function)| function);
    let Some(function) = functions.find(|f| f.name.as_deref() == Some(ITEM_FUNCTION)) else {
        return coverage;
    };
    let is_item = |expression: Handle<Expression>| {
        let Expression::Access { base, index } = function.expressions[expression] else {
            return false;
        };
        matches!(function.expressions[index], Expression::FunctionArgument(0))
            && matches!(function.expressions[base], Expression::GlobalVariable(global)
                if module.global_variables[global].name.as_deref() == Some(buffer))
    };
    for_each_certain(&function.body, &mut |statement| match statement {
        Statement::Emit(range) => coverage.touches |= range.clone().any(is_item),
        Statement::Store { pointer, .. } => coverage.writes |= is_item(*pointer),
        _ => {}
    });
    coverage
}

/// Visits the statements that always run, and tells whether the end of `block` is always reached.
fn for_each_certain(block: &naga::Block, visit: &mut impl FnMut(&Statement)) -> bool {
    block.iter().all(|statement| match statement {
        Statement::Block(inner) => for_each_certain(inner, visit),
        _ => {
            visit(statement);
            !may_return(statement)
        }
    })
}

fn may_return(statement: &Statement) -> bool {
    matches!(statement, Statement::Return { .. } | Statement::Kill)
        || inner_blocks(statement).into_iter().flatten().any(may_return)
}
