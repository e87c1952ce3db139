//! The ops that clear and copy textures. Each takes some layers of one level.
//!
//! A kernel stays within a compute pass, and the GPU can skip it, but only some formats can be stored.
//! So a clear is a kernel where it can be. A copy is a command where it can be, since that keeps every
//! bit, and a kernel under a gate on the GPU.

use wgpu::{TextureUsages, TextureViewDimension};

use crate::base::error::Result;
use crate::base::texture::{Layers, TextureDesc, TextureType, ViewDesc};
use crate::base::{Field, FieldKind};
use crate::ir::{
    BlockId, Command, Ir, OpKind, Operand, ProgramRun, StoreId, Target, TextureOperand, Work,
};
use crate::shader::{Form, Shader, Spec};
use crate::wgsl::Piece;

/// Why [`clear`] cannot zero such a texture, with the cure.
pub(crate) fn why_not_cleared(texture: &TextureDesc) -> Option<String> {
    let writable = TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    (!texture.usages.intersects(writable)).then(|| {
        format!(
            "this device promises neither to store to such a texture of {:?} nor to draw to it; \
             use another format",
            texture.format
        )
    })
}

/// The ops that zero these `layers` of the plan's own texture `store`.
pub(crate) fn clear(ir: &mut Ir, target: &Target, store: StoreId, layers: Layers) -> Vec<OpKind> {
    if !ir.stores[store].desc().usages.contains(TextureUsages::STORAGE_BINDING) {
        let clear =
            |layer| OpKind::Command(Box::new(Command::Clear(overwritten(ir, store, layer))));
        return layers.one_by_one().map(clear).collect();
    }
    let destination = overwritten(ir, store, layers);
    let ty = destination.view.ty;
    let body = format!("textureStore(destination, {}, vec4<{}>());", position(ty), ty.scalar());
    let kernel = kernel(ir, target, &body, &[("destination", destination)]);
    vec![kernel.expect("gexec's own WGSL is valid for each format that wgpu promises to store")]
}

/// The ops that copy `source` to `destination` within `block`, or else what is wrong and its cure.
/// The two have one format, and do not overlap.
pub(crate) fn copy(
    ir: &mut Ir,
    target: &Target,
    block: BlockId,
    [source, destination]: [TextureOperand; 2],
) -> Result<Vec<OpKind>, String> {
    let [from, to] = [source, destination].map(|it| it.view.alone(ir.stores[it.store].desc()));
    let is_gated = ir.gated_blocks_around(block).next().is_some();
    let is_command = choose_copy(&from, &to, is_gated)? == Copier::Command;
    let copy_level = |(from, to)| {
        let view = ViewDesc::of_layers(from, ir.stores[source.store].desc());
        let source = TextureOperand::new(source.store, view);
        let destination = overwritten(ir, destination.store, to);
        if is_command {
            return Ok(OpKind::Command(Box::new(Command::Copy { source, destination })));
        }
        let at = position(view.ty);
        let body = format!("textureStore(destination, {at}, textureLoad(source, {at}, 0));");
        kernel(ir, target, &body, &[("source", source), ("destination", destination)])
            .map_err(|error| error.to_string())
    };
    source.view.by_level().zip(destination.view.by_level()).map(copy_level).collect()
}

#[derive(PartialEq, Eq)]
enum Copier {
    Command,
    Kernel,
}

fn choose_copy(from: &TextureDesc, to: &TextureDesc, is_gated: bool) -> Result<Copier, String> {
    let have =
        |source, destination| from.usages.contains(source) && to.usages.contains(destination);
    let [from_shape, to_shape] = [from, to].map(TextureDesc::shape_in_words);
    if from_shape != to_shape {
        Err(format!("a texture of {from_shape} cannot be copied to one of {to_shape}"))
    } else if from.format != to.format {
        Err(format!("a texture of {:?} cannot be copied to one of {:?}", from.format, to.format))
    } else if !is_gated && have(TextureUsages::COPY_SRC, TextureUsages::COPY_DST) {
        Ok(Copier::Command)
    } else if have(TextureUsages::TEXTURE_BINDING, TextureUsages::STORAGE_BINDING) {
        Ok(Copier::Kernel)
    } else if is_gated {
        Err(format!(
            "under a gate or in a loop that the GPU decides, only a program can copy a texture, \
             which needs TEXTURE_BINDING on the source and STORAGE_BINDING on the destination, and \
             these of {:?} lack that; use a format that programs can store, or a flag that the host \
             decides",
            to.format
        ))
    } else {
        Err("a copy needs COPY_SRC on the source and COPY_DST on the destination; create the \
             textures with those usages"
            .to_owned())
    }
}

fn overwritten(ir: &Ir, store: StoreId, layers: Layers) -> TextureOperand {
    let view = ViewDesc::of_layers(layers, ir.stores[store].desc());
    TextureOperand { store, view, is_overwritten: true }
}

/// The arguments that name an invocation's own texel in a texture of type `ty`.
fn position(ty: TextureType) -> &'static str {
    match ty.view {
        TextureViewDimension::D1 => "i",
        TextureViewDimension::D2 => "xy",
        TextureViewDimension::D3 => "xyz",
        _ => "xyz.xy, xyz.z",
    }
}

/// A program that runs `body` for each texel of `textures`, which have one shape.
fn kernel(
    ir: &mut Ir,
    target: &Target,
    body: &str,
    textures: &[(&str, TextureOperand)],
) -> Result<OpKind> {
    let TextureOperand { store, view, .. } = textures[0].1;
    let field =
        |&(name, _): &(&str, _)| Field { name: name.to_owned(), kind: FieldKind::Texture(view.ty) };
    let (fields, pieces) = (textures.iter().map(field).collect(), vec![Piece::new("body", body)]);
    let spec = Spec { rank: view.ty.rank(), ..Spec::new(Form::Each, fields, pieces) };
    let grid = view.grid(ir.stores[store].desc()).map(|side| ir.values.constant(side));
    let operands = textures.iter().map(|&(_, texture)| Operand::Texture(texture)).collect();
    let shader = Shader::new("built-in", spec)?;
    Ok(OpKind::Run(ProgramRun::new(&shader, target, Work::Grid(grid), operands)))
}
