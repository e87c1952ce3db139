//! Programs, from their handles to their ops.

use std::sync::Arc;

use super::domains;
use super::tracer::Tracer;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::{Field, FieldKind};
use crate::front::program::Extent;
use crate::ir::{Label, Operand};
use crate::shader::Shader;
use crate::trace::Builder;
use crate::trace::run::{self, Argument};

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

pub(super) fn field_argument(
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
pub(super) fn field_name(builder: &Builder, field: &str, node: Label) -> String {
    format!("`{field}` of node `{}`", builder.ir.labels.path(node))
}
