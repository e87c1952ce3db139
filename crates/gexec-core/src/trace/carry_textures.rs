//! Copies the textures in the state of a loop or a gate back into those that were passed in.
//!
//! All move as if at once, so they are copied in an order that overwrites no source too early.

use std::sync::Arc;

use super::{Builder, textures};
use crate::base::error::{Error, Result};
use crate::base::texture::ViewDesc;
use crate::ir::{Initially, TextureOperand};

/// One texture of the state. It stays where it is if `source` is `destination`.
#[derive(Clone, Debug)]
pub(crate) struct CarriedTexture {
    pub(crate) name: Arc<str>,
    pub(crate) source: TextureOperand,
    pub(crate) destination: TextureOperand,
}

/// Gives each destination the texels of its source.
pub(crate) fn carry(builder: &mut Builder, fields: &[CarriedTexture]) -> Result<()> {
    let mut moves: Vec<CarriedTexture> = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let ends = |field: &CarriedTexture| (field.source, field.destination);
        let stays = |field: &CarriedTexture| field.source == field.destination;
        let disagrees = |other: &&CarriedTexture| {
            textures::overlap(builder, field.destination, other.destination)
                && ends(field) != ends(other)
                && !(stays(field) && stays(other))
        };
        if let Some(other) = fields[..index].iter().find(disagrees) {
            let problem = format!(
                "it shares texels with `{}`, and the body returns another texture for one of them; \
                 use two textures",
                other.name
            );
            let what = format!("the carried {}", builder.place(&field.name));
            return Err(Error::invalid(what, problem));
        }
        if !stays(field) && moves.iter().all(|other| ends(other) != ends(field)) {
            moves.push(field.clone());
        }
    }
    while !moves.is_empty() {
        let overwrites = |writer: &CarriedTexture, reader: &CarriedTexture| {
            textures::overlap(builder, writer.destination, reader.source)
        };
        let is_free = |each| !moves.iter().any(|other| overwrites(each, other));
        if let Some(index) = moves.iter().position(is_free) {
            let CarriedTexture { name, source, destination } = moves.remove(index);
            textures::copy(builder, &format!("carry {name}"), [source, destination])?;
            continue;
        }
        // The first fields tend to be read afterwards, and then the copies of the last are dead code.
        let is_overwritten = |each| moves.iter().any(|other| overwrites(other, each));
        let last = moves.iter().rposition(is_overwritten).expect("the moves form a cycle");
        moves[last].source = set_aside(builder, moves[last].source)?;
    }
    Ok(())
}

/// A copy of `source` in a new texture.
fn set_aside(builder: &mut Builder, source: TextureOperand) -> Result<TextureOperand> {
    let desc = source.view.alone(builder.ir.stores[source.store].desc());
    let desc = desc.with_all_usages(builder.target.features);
    let store = builder.ir.add_texture(desc, Initially::AsItIs, builder.block);
    let aside = TextureOperand::new(store, ViewDesc::whole(source.view.ty, &desc));
    textures::copy(builder, "set aside", [source, aside]).map(|()| aside)
}
