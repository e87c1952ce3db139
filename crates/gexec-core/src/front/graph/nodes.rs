//! Programs and maps, from their handles to their ops.

use std::sync::Arc;

use super::domains;
use super::tracer::Tracer;
use crate::base::element::{GStruct, WgslType, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, Handle};
use crate::base::{Field, FieldKind};
use crate::front::program::{Expression, Extent, NamedInput};
use crate::ir::{Initially, Label, Operand, Work};
use crate::shader::{Form, MAP_FIELDS, ReadAt, Shader, Spec};
use crate::trace::run::{self, Argument};
use crate::trace::{Builder, View, lengths, memory};
use crate::wgsl::Piece;

/// Appends one dispatch of `shader`, with one of `handles` for each field.
pub(super) fn add_program(
    tracer: &mut Tracer<'_>,
    name: &Arc<str>,
    shader: &Arc<Shader>,
    extent: Extent,
    handles: &[Handle],
) -> Result<()> {
    let (label, fields) = (tracer.builder.label(name), &shader.spec.fields);
    let node = |builder: &Builder| format!("node `{}`", builder.ir.labels.path(label));
    if handles.len() != fields.len() || !handles.iter().zip(fields).all(is_of_its_kind) {
        let problem =
            "its layout's `visit` and `declare` must list the same fields in the same order";
        return Err(Error::invalid(node(&tracer.builder), problem));
    }
    let argument =
        |(&handle, field): (&Handle, &Field)| field_argument(tracer, handle, &field.name, label);
    let arguments = handles.iter().zip(fields).map(argument).collect::<Result<_>>()?;
    let what = |builder: &Builder| format!("the domain of {}", node(builder));
    let over = domains::work(tracer, extent, shader.spec.rank, &what)?;
    run::add(&mut tracer.builder, label, shader, over, arguments)
}

fn is_of_its_kind((handle, field): (&Handle, &Field)) -> bool {
    match (handle, &field.kind) {
        (Handle::Buffer { stride, .. }, FieldKind::Buffer(item)) => *stride as usize == item.size(),
        (Handle::Texture(texture), FieldKind::Texture(ty)) => texture.ty == *ty,
        (Handle::Length(_), FieldKind::Length)
        | (Handle::Uniform(_), FieldKind::Uniform(_))
        | (Handle::ComparisonSampler(_), FieldKind::ComparisonSampler)
        | (Handle::Sampler(_), FieldKind::Sampler) => true,
        _ => false,
    }
}

fn field_argument(
    tracer: &mut Tracer<'_>,
    handle: Handle,
    field: &str,
    node: Label,
) -> Result<Argument> {
    let what = |builder: &Builder| field_name(builder, field, node);
    Ok(match handle {
        Handle::Buffer { id, stride } => Argument::Buffer(tracer.view(id, stride, &what)?),
        Handle::Length(length) => Argument::Length(tracer.view(length.id, length.stride, &what)?),
        Handle::Texture(texture) => {
            Argument::Other(Operand::Texture(tracer.texture(texture, &what)?))
        }
        _ => Argument::Other(tracer.operand(handle.id(), &what)?),
    })
}

/// What an error calls a field of a node.
fn field_name(builder: &Builder, field: &str, node: Label) -> String {
    format!("`{field}` of node `{}`", builder.ir.labels.path(node))
}

/// Appends the op that writes a map out. The `fuse` pass may then make it dead code.
pub(super) fn add_map<U: GStruct>(
    tracer: &mut Tracer<'_>,
    inputs: &[(View, WgslType)],
    expression: &Expression,
) -> Result<GBuffer<U>> {
    let label = tracer.builder.label("map");
    let spec = map_spec(inputs, &WgslType::of::<U>(), expression);
    let shader = Shader::new(&tracer.builder.path(label), spec)?;
    let uniforms = expression.uniforms.iter();
    let uniforms =
        uniforms.map(|(name, _, id)| field_argument(tracer, Handle::Uniform(*id), name, label));
    let uniforms: Vec<_> = uniforms.collect::<Result<_>>()?;

    let named_view = |input: &NamedInput| {
        let what = |builder: &Builder| field_name(builder, &input.name, label);
        tracer.view(input.id, input.item.size() as u32, &what)
    };
    let named: Vec<_> = expression.inputs.iter().map(named_view).collect::<Result<_>>()?;

    let (builder, first) = (&mut tracer.builder, inputs[0].0);
    let items = builder.length(first);
    for &(other, _) in &inputs[1..] {
        lengths::require_items(builder, other, items, label)?;
    }
    for (input, &view) in expression.inputs.iter().zip(&named) {
        let needed = match input.at {
            ReadAt::OwnIndex => items,
            ReadAt::FirstItem => items.at_most_one(&mut builder.ir.values),
        };
        lengths::require_items_of(builder, view, Some(&input.name), needed, label)?;
    }
    let result = memory::like(builder, stride_of::<U>(), first, Initially::Zero);
    let store = builder.buffer(result).store;
    builder.ir.stores[store].is_map = true;
    let buffers = inputs.iter().map(|&(view, _)| view).chain(named).chain([result]);
    let buffers = buffers.map(Argument::Buffer);
    run::add(builder, label, &shader, Work::of(items), buffers.chain(uniforms).collect())?;
    Ok(tracer.handle_of(result))
}

fn map_spec(inputs: &[(View, WgslType)], result: &WgslType, expression: &Expression) -> Spec {
    let [x, y, output] = MAP_FIELDS;
    let unnamed = [x, y].into_iter().zip(inputs.iter().map(|(_, ty)| ty));
    let named = expression.inputs.iter().map(|input| (input.name.as_str(), &input.item));
    let buffers = unnamed
        .chain(named)
        .chain([(output, result)])
        .map(|(name, ty)| Field { name: name.to_owned(), kind: FieldKind::Buffer(ty.clone()) });
    let uniforms = expression.uniforms.iter();
    let uniforms = uniforms
        .map(|(name, ty, _)| Field { name: name.clone(), kind: FieldKind::Uniform(ty.clone()) });
    let helpers = expression.helpers.iter().map(|text| Piece::new("helpers", text));
    let pieces =
        [Piece::new("expression", &expression.source)].into_iter().chain(helpers).collect();
    let form = Form::Map { inputs: inputs.len() + expression.inputs.len() };
    Spec {
        passed_to: expression.passed_to.clone(),
        named_inputs: expression.inputs.iter().map(|input| input.at).collect(),
        ..Spec::new(form, buffers.chain(uniforms).collect(), pieces)
    }
}
