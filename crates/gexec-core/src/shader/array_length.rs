//! Makes `arrayLength` give a buffer's length. The binding spans the capacity, so WGSL's own answer
//! would be too large.
//!
//! The argument can be any pointer, as in `let p = &data; arrayLength(p)`. naga has resolved that,
//! so its module tells which buffer each call measures.

use std::collections::HashMap;

use naga::Expression;

use super::generate::GeneratedModule;
use super::text::ProgramText;
use super::{Source, Spec};
use crate::wgsl::{NameRole, Token, scan};

const ARRAY_LENGTH: &str = "arrayLength";

/// The generated function that replaces `arrayLength` of `field`. It is not the field's `_len`,
/// because the program may declare a function or a local of that name.
pub(super) fn length_function(field: usize) -> String {
    format!("gexec_length{field}")
}

/// Replaces each `arrayLength` of a field in `text`, and tells whether there was one. `parsed` is
/// the module `generated`, which was made from `text`.
pub(super) fn replace_calls(
    spec: &Spec,
    text: &mut ProgramText,
    generated: &GeneratedModule,
    parsed: &naga::Module,
) -> bool {
    if !text.needs(ARRAY_LENGTH) {
        return false;
    }
    let measured = measured_fields(generated, parsed);
    // The generated module has the user's tokens in the same order as this loop.
    let mut offsets = generated.text.offsets_of(ARRAY_LENGTH).into_iter();
    for tokens in [&mut text.module_scope, &mut text.body] {
        let words = (0..tokens.len()).filter(|&at| tokens[at].is(ARRAY_LENGTH));
        let calls: Vec<(usize, usize)> =
            words.filter_map(|at| Some((at, *measured.get(&offsets.next()?)?))).collect();
        for (at, field) in calls.into_iter().rev() {
            let function = Token::generated(length_function(field), &tokens[at]);
            tokens[at] = Token { role: NameRole::Global, ..function };
            tokens.drain(at + 2..scan::closing(tokens, at + 1));
        }
    }
    text.find_undeclared(spec);
    !measured.is_empty()
}

/// The field that each call measures, by the offset of the call in the module's text.
fn measured_fields(generated: &GeneratedModule, parsed: &naga::Module) -> HashMap<usize, usize> {
    let functions = parsed.functions.iter().map(|(_, function)| function);
    let entry_points = parsed.entry_points.iter().map(|entry| &entry.function);
    let mut measured = HashMap::new();
    for naga::Function { expressions, .. } in functions.chain(entry_points) {
        for (call, expression) in expressions.iter() {
            if let Expression::ArrayLength(pointer) = *expression
                && let Expression::GlobalVariable(variable) = expressions[pointer]
                && let Some(name) = &parsed.global_variables[variable].name
                && let Some(&Source::Field(field)) = generated.sources.get(name)
                && let Some(span) = expressions.get_span(call).to_range()
            {
                measured.insert(span.start, field);
            }
        }
    }
    measured
}
