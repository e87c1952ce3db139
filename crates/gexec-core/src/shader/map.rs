//! A map as a program of its own, and as text that can move into another program.

use super::text::ProgramText;
use super::{Form, Spec, advice};
use crate::base::element::{Shape, WgslType};
use crate::wgsl::{
    NameRole, Scopes, Token, WgslError, declarations, names, reachable_declarations, tokenize_near,
};

/// The buffers of a map's own program: its one or two inputs, and its result.
pub(crate) const MAP_FIELDS: [&str; 3] = ["map_x", "map_y", "map_result"];

/// The statements that write the map's `expression` to its result.
pub(super) fn body(spec: &Spec, mut expression: Vec<Token>) -> Result<Vec<Token>, WgslError> {
    let (Some(first), Some(last)) = (expression.first().cloned(), expression.last().cloned())
    else {
        return Err(WgslError::without_position("the expression is empty"));
    };
    for function in &spec.passed_to {
        // The line break ends any comment in `function`.
        let mut call = tokenize_near(&format!("{function}(\n)"), &first)?;
        let closing = call.len().saturating_sub(1);
        call.splice(closing..closing, expression);
        expression = call;
    }
    if let Some(semicolon) = expression.iter().find(|token| token.is(";")) {
        let message = "a map takes one expression; put statements in helpers";
        return Err(WgslError::at(semicolon, message));
    }
    let [.., result] = MAP_FIELDS;
    let inputs = spec.map_parameters().iter().zip(MAP_FIELDS);
    let loads: String =
        inputs.map(|(item, buffer)| format!("let {item} = {buffer}[i]; ")).collect();
    let mut body = tokenize_near(&format!("{loads}{result}[i] ="), &first)?;
    body.extend(expression);
    body.push(Token::generated(";", &last));
    Scopes::of_body(spec.item_parameters()).resolve(&mut body);
    Ok(body)
}

/// The expression within a map's [`body`].
fn expression_of<'a>(spec: &Spec, body: &'a [Token]) -> &'a [Token] {
    // One `=` for each input's `let`, and then the one that assigns the result.
    let mut equals = (0..body.len()).filter(|&at| body[at].is("="));
    let start = equals.nth(spec.map_parameters().len()).map_or(0, |at| at + 1);
    &body[start..body.len() - 1]
}

/// A map that gives the same value in any module, however often and in whatever order it is
/// evaluated.
#[derive(Debug)]
pub(super) struct MovableMap {
    pub(super) expression: Vec<Token>,
    /// The declarations that the expression and the map's types need.
    pub(super) helpers: Vec<Token>,
}

impl MovableMap {
    /// It is `None` unless `spec` is a map that can be moved.
    pub(super) fn new(spec: &Spec, text: &ProgramText) -> Option<Self> {
        if !matches!(spec.form, Form::Map { .. })
            || !text.directives.is_empty()
            || text.mentions_subgroups
            || spec.types().any(WgslType::has_atomics)
        {
            return None;
        }
        let expression = expression_of(spec, &text.body).to_vec();
        let helpers = needed_helpers(spec, text, &expression)?;
        let is_tied = |token: &Token| is_tied_to_own_dispatch(spec, text, token);
        let is_movable = !expression.iter().chain(&helpers).any(is_tied);
        is_movable.then_some(Self { expression, helpers })
    }
}

/// The declarations that `expression` reaches, with those that stand in for the map's structs. It
/// is `None` if one is a variable, which could carry state from one evaluation to the next, or an
/// override, whose `@id` could clash.
fn needed_helpers(spec: &Spec, text: &ProgramText, expression: &[Token]) -> Option<Vec<Token>> {
    let structs = spec.types().flat_map(WgslType::parts).filter_map(|ty| match ty.shape() {
        Shape::Struct { name, .. } => Some(names::escaped(name)),
        _ => None,
    });
    let structs: Vec<_> = structs.collect();
    let used = expression.iter().filter(|token| token.role == NameRole::Global);
    let roots = used.map(|token| &*token.text).chain(structs.iter().map(|name| &**name));
    let all = declarations(&text.module_scope);
    let is_reached = reachable_declarations(&text.module_scope, &all, roots);
    let mut helpers = Vec::new();
    for (declaration, _) in all.iter().zip(is_reached).filter(|(_, is_reached)| *is_reached) {
        if declaration.is("var") || declaration.is("override") {
            return None;
        }
        helpers.extend_from_slice(&text.module_scope[declaration.range.clone()]);
    }
    Some(helpers)
}

/// Whether `token` names one of the map's buffers, something that gexec generates for its dispatch,
/// or a built-in whose result depends on the neighbouring invocations.
fn is_tied_to_own_dispatch(spec: &Spec, text: &ProgramText, token: &Token) -> bool {
    let name = &*token.text;
    if token.role != NameRole::Global {
        return token.is(super::subgroup_ids::PORTABLE_ID);
    }
    let buffers = &spec.fields[..=spec.map_parameters().len()];
    let is_collective =
        name.starts_with("subgroup") || name.starts_with("quad") || advice::is_barrier(token);
    buffers.iter().any(|buffer| buffer.name == name)
        || (text.needs(name) && (is_collective || !names::is_built_in(name)))
}
