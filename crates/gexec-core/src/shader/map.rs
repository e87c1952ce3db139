//! A map as a program of its own, and as text that can move into another program.

use std::sync::Arc;

use super::text::ProgramText;
use super::{Form, Spec, advice, doubles};
use crate::base::element::{Shape, WgslType};
use crate::wgsl::{
    NameRole, Scopes, Token, WgslError, declarations, names, reachable_declarations, tokenize_near,
};

/// The buffers of a map's own program, apart from its named inputs: `x`, `y` and the result.
pub(crate) const MAP_FIELDS: [&str; 3] = ["map_x", "map_y", "map_result"];

/// Which item of a buffer goes into item `i` of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ReadAt {
    /// Item `i`.
    OwnIndex,
    /// Item 0, whatever `i` is.
    FirstItem,
}

impl ReadAt {
    /// The index in WGSL.
    pub(super) fn index(self) -> &'static str {
        match self {
            Self::OwnIndex => "i",
            Self::FirstItem => "0u",
        }
    }
}

/// The statements that write the map's `expression` to its result.
pub(super) fn body(
    spec: &Spec,
    mut expression: Vec<Token>,
    helpers: &[Token],
) -> Result<Vec<Token>, WgslError> {
    refuse_inputs_in_helpers(spec, helpers)?;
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
    // The item of a named input shadows its buffer from the end of this statement on.
    let load = |(field, item): (usize, &str)| {
        format!("let {item} = {}[{}]; ", spec.fields[field].name, spec.map_reads_at(field).index())
    };
    let loads: String = spec.map_parameters().into_iter().enumerate().map(load).collect();
    let mut body = tokenize_near(&format!("{loads}{result}[i] ="), &first)?;
    body.extend(expression);
    body.push(Token::generated(";", &last));
    Scopes::of_body(spec.item_parameters()).resolve(&mut body);
    Ok(body)
}

/// In a helper, the name of an input would mean its whole buffer and not its item.
fn refuse_inputs_in_helpers(spec: &Spec, helpers: &[Token]) -> Result<(), WgslError> {
    for name in &spec.map_parameters()[spec.unnamed_map_parameters().len()..] {
        let is_use_or_declaration = |token: &&Token| {
            token.is(name) && matches!(token.role, NameRole::Global | NameRole::Declaration)
        };
        if let Some(token) = helpers.iter().find(is_use_or_declaration) {
            let message = format!(
                "`{name}` is an input of the expression, so its helpers can neither see nor declare \
                 it; pass it as an argument, or choose another name"
            );
            return Err(WgslError::at(token, message));
        }
    }
    Ok(())
}

/// The names of the input items, as a map's [`body`] spells them.
fn parameters_of(spec: &Spec, body: &[Token]) -> Vec<Arc<str>> {
    let lets = body.windows(2).filter(|pair| pair[0].is("let"));
    lets.take(spec.map_parameters().len()).map(|pair| pair[1].text.clone()).collect()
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
    /// What the expression calls the item of each input.
    pub(super) parameters: Vec<Arc<str>>,
    pub(super) expression: Vec<Token>,
    /// The declarations that the expression and the map's types need.
    pub(super) helpers: Vec<Token>,
}

impl MovableMap {
    /// Whether an integer that it gives may hold the bits of a float.
    pub(super) fn uses_bitcast(&self) -> bool {
        let is_cast = |token: &Token| token.refers_to("bitcast") || is_f64_conversion(token);
        self.expression.iter().chain(&self.helpers).any(is_cast)
    }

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
        is_movable.then(|| Self {
            parameters: parameters_of(spec, &text.body),
            expression,
            helpers,
        })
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

fn is_f64_conversion(token: &Token) -> bool {
    doubles::CONVERSIONS.iter().any(|name| token.refers_to(name))
}

/// Whether `token` names one of the map's buffers, something that gexec generates for its dispatch,
/// or a built-in whose result depends on the neighbouring invocations.
fn is_tied_to_own_dispatch(spec: &Spec, text: &ProgramText, token: &Token) -> bool {
    let name = &*token.text;
    if token.role != NameRole::Global {
        return token.is(super::subgroup_ids::PORTABLE_ID);
    }
    if is_f64_conversion(token) {
        return false;
    }
    let buffers = &spec.fields[..=spec.map_parameters().len()];
    let is_collective =
        name.starts_with("subgroup") || name.starts_with("quad") || advice::is_barrier(token);
    buffers.iter().any(|buffer| names::escaped(&buffer.name) == name)
        || (text.needs(name) && (is_collective || !names::is_built_in(name)))
}
