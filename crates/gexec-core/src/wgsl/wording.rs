//! Puts the messages of naga's validator in terms of WGSL.
//!
//! They number expressions by their place in naga's arenas and print types as Rust values, and a
//! user can find neither in the source.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::proc::{ResolveContext, TypeResolution};
use naga::valid::{EntryPointError, ExpressionError, FunctionError, ValidationError};
use naga::{BinaryOperator, Expression, Handle, Module, TypeInner};

use super::names;

/// The message for an `error` that the validator found in `module`.
pub(super) fn describe(module: &Module, error: &ValidationError) -> String {
    type_mismatch(module, error).unwrap_or_else(|| {
        let causes = std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
        join_causes(causes.map(|cause| names::as_written(&cause.to_string())))
    })
}

/// A message that names both types, if `error` is about an assignment or a binary operator.
fn type_mismatch(module: &Module, error: &ValidationError) -> Option<String> {
    let (function, error) = match error {
        ValidationError::Function { handle, source, .. } => (&module.functions[*handle], source),
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => {
            (&module.entry_points.iter().find(|entry| entry.name == *name)?.function, source)
        }
        _ => return None,
    };
    let context =
        ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    let type_of = |expression: Handle<Expression>| {
        let mut types = naga::front::Typifier::new();
        types.grow(expression, &function.expressions, &context).ok()?;
        Some(types[expression].clone())
    };
    let name = |ty: &TypeResolution| module.to_ctx().type_resolution_to_string(ty);
    match *error {
        FunctionError::InvalidStoreTypes { pointer, value } => {
            let target = type_of(pointer)?.inner_with(&module.types).pointer_base_type()?;
            let (target, value) = (name(&target), name(&type_of(value)?));
            Some(format!("a value of type `{value}` cannot be assigned to a `{target}`"))
        }
        FunctionError::Expression {
            source: ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. },
            ..
        } => {
            let operands = [type_of(lhs_expr)?, type_of(rhs_expr)?];
            let is_composite = |ty: &TypeResolution| {
                let inner = ty.inner_with(&module.types);
                matches!(inner, TypeInner::Array { .. } | TypeInner::Struct { .. })
            };
            let cure = if operands.iter().any(is_composite) {
                "WGSL has no operators on arrays and structs, so write a helper function that \
                 applies it to each element"
            } else {
                "convert the operands to types that it takes"
            };
            let [left, right] = operands.each_ref().map(name);
            Some(format!("`{}` does not work on `{left}` and `{right}`; {cure}", symbol(op)))
        }
        _ => None,
    }
}

fn symbol(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Modulo => "%",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        BinaryOperator::And => "&",
        BinaryOperator::ExclusiveOr => "^",
        BinaryOperator::InclusiveOr => "|",
        BinaryOperator::LogicalAnd => "&&",
        BinaryOperator::LogicalOr => "||",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
    }
}

/// One message from the chain of `causes`, outermost first.
fn join_causes(causes: impl Iterator<Item = String>) -> String {
    // Some causes only name a function or an expression, and the error's position shows those.
    let is_useful =
        |cause: &String| !cause.contains(names::GENERATED) && !cause.ends_with(" is invalid");
    let causes: Vec<String> = causes.collect();
    let useful: Vec<&str> = causes.iter().filter(|c| is_useful(c)).map(String::as_str).collect();
    let message = match causes.last() {
        Some(innermost) if useful.is_empty() => innermost.clone(),
        _ => useful.join(": "),
    };
    without_handles(&with_wgsl_types(message))
}

/// Replaces the `Debug` form of scalars, vectors and matrices by their WGSL names.
fn with_wgsl_types(mut message: String) -> String {
    const SIZES: [(u32, &str); 3] = [(2, "Bi"), (3, "Tri"), (4, "Quad")];
    for (name, kind, width) in
        [("u32", "Uint", 4), ("i32", "Sint", 4), ("f32", "Float", 4), ("bool", "Bool", 1)]
    {
        let mut replace =
            |debug: &str, wgsl: &str| message = message.replace(debug, &format!("`{wgsl}`"));
        let scalar = format!("Scalar {{ kind: {kind}, width: {width} }}");
        for (n, size) in SIZES {
            replace(
                &format!("Vector {{ size: {size}, scalar: {scalar} }}"),
                &format!("vec{n}<{name}>"),
            );
            for (m, rows) in SIZES {
                let matrix =
                    format!("Matrix {{ columns: {size}, rows: {rows}, scalar: {scalar} }}");
                replace(&matrix, &format!("mat{n}x{m}<{name}>"));
            }
        }
        replace(&format!("Atomic({scalar})"), &format!("atomic<{name}>"));
        replace(&format!("Scalar({scalar})"), name);
        replace(&scalar, name);
    }
    message
}

/// Drops each ` [12]`, or calls it a value where the sentence needs a word.
fn without_handles(message: &str) -> String {
    let needs_noun = |before: &str, after: &str| {
        let last = before.rsplit(' ').next().unwrap_or_default();
        ["of", "in", "for", "with"].contains(&last) || after.starts_with(" (of type")
    };
    let mut parts = message.split(" [");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(']').filter(|(index, _)| index.parse::<u32>().is_ok()) {
            Some((_, rest)) if needs_noun(&text, rest) => text.extend([" a value", rest]),
            Some((_, rest)) => text.push_str(rest),
            None => text.extend([" [", part]),
        }
    }
    text
}
