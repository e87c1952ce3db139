//! Maps, from their handles to their ops.

use wgpu::TextureViewDimension;

use super::nodes::{field_argument, field_name};
use super::tracer::Tracer;
use crate::base::element::{GStruct, WgslType, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, TextureHandle};
use crate::base::texture::TextureType;
use crate::base::{Field, FieldKind};
use crate::front::program::{Expression, NamedInput};
use crate::ir::{Initially, Operand, Work};
use crate::shader::{Form, MAP_FIELDS, ReadAt, Shader, Spec};
use crate::trace::arithmetic::Items;
use crate::trace::run::{self, Argument};
use crate::trace::{Builder, View, lengths, memory};
use crate::wgsl::Piece;

/// Appends the op that writes a map out. The `fuse` pass may then make it dead code.
pub(super) fn add_map<U: GStruct>(
    tracer: &mut Tracer<'_>,
    inputs: &[(View, WgslType)],
    expression: &Expression,
) -> Result<GBuffer<U>> {
    let label = tracer.builder.label("map");
    let spec = map_spec(inputs, &WgslType::of::<U>(), expression);
    let shader = Shader::new(&tracer.builder.path(label), spec)?;
    let others = expression.others();
    let others = others.map(|(field, handle)| field_argument(tracer, *handle, &field.name, label));
    let others: Vec<_> = others.collect::<Result<_>>()?;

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
    run::add(builder, label, &shader, Work::of(items), buffers.chain(others).collect())?;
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
    let others = expression.others().map(|(field, _)| field.clone());
    let helpers = expression.helpers.iter().map(|text| Piece::new("helpers", text));
    let pieces =
        [Piece::new("expression", &expression.source)].into_iter().chain(helpers).collect();
    let form = Form::Map { inputs: inputs.len() + expression.inputs.len() };
    Spec {
        passed_to: expression.passed_to.clone(),
        named_inputs: expression.inputs.iter().map(|input| input.at).collect(),
        ..Spec::new(form, buffers.chain(others).collect(), pieces)
    }
}

/// Appends a map whose items are the texels of the first level of `handle`, and gives it with the type
/// of those.
pub(super) fn add_texels(
    tracer: &mut Tracer<'_>,
    mut handle: TextureHandle,
) -> Result<(View, WgslType)> {
    let what = |builder: &Builder| format!("the texture given to {}", builder.place("map_texture"));
    if handle.ty.is_multisampled {
        let problem = "it has several samples for each texel; resolve it first, or load the \
                       samples through `Expression::texture`";
        return Err(Error::invalid(what(&tracer.builder), problem));
    }
    // WGSL cannot load from a cube.
    if handle.ty.is_cube() {
        handle.ty.view = TextureViewDimension::D2Array;
    }
    handle.selection = handle.selection.with_levels(0..1);
    let texture = tracer.texture(handle, &what)?;
    let builder = &mut tracer.builder;
    let (label, item) = (builder.label("texels"), texel_type(handle.ty));
    let shader = Shader::new(&builder.path(label), texels_spec(handle.ty, &item))?;
    let items = Items::of_texels(builder, texture);
    let result = memory::sized(builder, item.size() as u32, items, Initially::Zero);
    let store = builder.buffer(result).store;
    builder.ir.stores[store].is_map = true;
    let arguments = vec![Argument::Buffer(result), Argument::Other(Operand::Texture(texture))];
    run::add(builder, label, &shader, Work::of(items.length), arguments)?;
    Ok((result, item))
}

/// What `textureLoad` gives.
fn texel_type(ty: TextureType) -> WgslType {
    match ty.scalar() {
        _ if ty.format.has_depth_aspect() => WgslType::of::<f32>(),
        "f32" => WgslType::of::<[f32; 4]>(),
        "i32" => WgslType::of::<[i32; 4]>(),
        _ => WgslType::of::<[u32; 4]>(),
    }
}

fn texels_spec(ty: TextureType, item: &WgslType) -> Spec {
    let [.., result] = MAP_FIELDS;
    let fields = vec![
        Field { name: result.to_owned(), kind: FieldKind::Buffer(item.clone()) },
        Field { name: "texture".to_owned(), kind: FieldKind::Texture(ty) },
    ];
    let position = match ty.view {
        TextureViewDimension::D1 => "i",
        TextureViewDimension::D2 => "vec2(i % size.x, i / size.x)",
        TextureViewDimension::D3 => "vec3(i % size.x, i / size.x % size.y, i / size.x / size.y)",
        _ => "vec2(i % size.x, i / size.x % size.y), i / size.x / size.y",
    };
    let load = format!(
        "fn texel(i: u32) -> {item} {{
            let size = textureDimensions(texture);
            return textureLoad(texture, {position}, 0);
        }}"
    );
    let pieces = vec![Piece::new("expression", "texel(i)"), Piece::new("helpers", load)];
    Spec::new(Form::Map { inputs: 0 }, fields, pieces)
}
