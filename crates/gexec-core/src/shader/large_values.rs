//! Turns the large arrays that a program indexes by value into variables.
//!
//! SPIR-V can index only a variable at run time, so naga copies a `let` or a parameter into one at
//! each subscript. A loop over an array then takes quadratic time, and with 768 floats a driver may
//! fail to compile it. One copy at the start has the same effect.

use std::collections::BTreeSet;

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, Function, Handle, Module, TypeInner};

use super::entry::ITEM_FUNCTION;
use super::text::ProgramText;
use super::{Form, Spec};
use crate::wgsl::{Declaration, NameRole, Token, declarations, scan};

/// Drivers keep an array of up to this size in registers, and unroll the loops over it.
const MOST_SMALL_BYTES: u32 = 128;

/// Makes those changes to `text`, and tells whether there may have been one. `module` was made
/// from `text`.
pub(super) fn make_variables(spec: &Spec, text: &mut ProgramText, module: &Module) -> bool {
    let functions = module.functions.iter().map(|(_, function)| function);
    let mut has_changed = false;
    for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
        // A map has no loop outside its helpers, and its `let`s are how its inputs are found.
        if function.name.as_deref() == Some(ITEM_FUNCTION) && spec.form != Form::Each {
            continue;
        }
        for value in indexed_values(function, module) {
            change(text, function, value);
            has_changed = true;
        }
    }
    has_changed
}

/// The named values of `function` that hold a large array, of which it picks an item at run time.
fn indexed_values(function: &Function, module: &Module) -> BTreeSet<Handle<Expression>> {
    let Function { expressions, named_expressions, local_variables, arguments, .. } = function;
    let context = ResolveContext::with_locals(module, local_variables, arguments);
    let (mut types, mut indexed) = (Typifier::new(), BTreeSet::new());
    for (_, expression) in expressions.iter() {
        let Expression::Access { mut base, .. } = *expression else { continue };
        if types.grow(base, expressions, &context).is_err() {
            continue;
        }
        let ty = types.get(base, &module.types);
        if !matches!(ty, TypeInner::Array { .. }) || ty.size(module.to_ctx()) <= MOST_SMALL_BYTES {
            continue;
        }
        while !named_expressions.contains_key(&base)
            && let Expression::Access { base: whole, .. }
            | Expression::AccessIndex { base: whole, .. } = expressions[base]
        {
            base = whole;
        }
        if named_expressions.contains_key(&base) {
            indexed.insert(base);
        }
    }
    indexed
}

fn change(text: &mut ProgramText, function: &Function, value: Handle<Expression>) {
    let (owner, name) = (function.name.as_deref(), &function.named_expressions[&value]);
    if owner == Some(ITEM_FUNCTION) {
        return change_let(&mut text.body, name);
    }
    let tokens = &mut text.module_scope;
    let all = declarations(tokens);
    let Some(declaration) = all.iter().find(|each| Some(&*each.name) == owner) else { return };
    match function.expressions[value] {
        Expression::FunctionArgument(index) => copy_parameter(tokens, declaration, index as usize),
        _ => change_let(&mut tokens[declaration.range.clone()], name),
    }
}

/// Makes `let name` a `var`, unless another `let` has that name too, which could be of a pointer.
/// The copies that `@unroll` has made of one `let` have the same position.
fn change_let(tokens: &mut [Token], name: &str) {
    let lets =
        Vec::from_iter((0..tokens.len()).filter(|&at| scan::matches(tokens, at, &["let", name])));
    if lets.windows(2).all(|pair| tokens[pair[0]].position == tokens[pair[1]].position) {
        lets.into_iter().for_each(|at| tokens[at].text = "var".into());
    }
}

/// Renames a parameter, and gives its name to a variable that starts as a copy of it.
fn copy_parameter(tokens: &mut Vec<Token>, function: &Declaration, index: usize) {
    let Some(brace) = function.opening_brace(tokens) else { return };
    let at = function.parameters(tokens)[index].start;
    let name = Token { gap: " ", ..tokens[at].clone() };
    let word = |text: &str| Token::generated(text, &name);
    let given = Token { role: NameRole::Local, ..word(&format!("gexec_given{index}")) };
    tokens[at] = given.clone();
    // The body gets a scope of its own, so that it may still declare that name again.
    tokens.insert(function.range.end, word("}"));
    let start = [word("var"), name.clone(), word("="), given, word(";"), word("{")];
    tokens.splice(brace + 1..brace + 1, start);
}
