//! Places the expressions that naga leaves without a position.
//!
//! Reading a local variable has none, so an error in `if count { … }` would point nowhere.

use naga::{Arena, Block, Function, Module, Span, Statement};

/// `module`, in which each such expression has the span of the statement that uses it.
pub(super) fn with_all_spans(module: &Module) -> Module {
    let mut module = module.clone();
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    functions
        .chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
        .for_each(complete);
    module
}

fn complete(function: &mut Function) {
    let expressions = &function.expressions;
    let mut spans: Vec<Span> =
        expressions.iter().map(|(each, _)| expressions.get_span(each)).collect();
    complete_block(&function.body, Span::UNDEFINED, &mut spans);
    let mut placed = Arena::new();
    for ((_, expression), span) in expressions.iter().zip(spans) {
        placed.append(expression.clone(), span);
    }
    function.expressions = placed;
}

fn complete_block(block: &Block, mut statement_span: Span, spans: &mut [Span]) {
    // Backwards, because expressions are emitted before the statement that uses them.
    for (statement, &span) in Vec::from_iter(block.span_iter()).into_iter().rev() {
        if span.is_defined() {
            statement_span = span;
        }
        if let Statement::Emit(range) = statement {
            for index in range.clone().map(|expression| expression.index()) {
                if !spans[index].is_defined() {
                    spans[index] = statement_span;
                }
            }
        }
        for inner in inner_blocks(statement) {
            complete_block(inner, statement_span, spans);
        }
    }
}

/// The blocks directly within `statement`.
pub(crate) fn inner_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}
