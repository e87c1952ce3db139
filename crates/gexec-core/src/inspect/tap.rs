//! Finds the buffer or the texture that a tap's name means.

use std::collections::HashSet;

use super::escape::plain;
use crate::base::FieldKind;
use crate::base::element::{GStruct, Shape, WgslType, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{HandleId, TextureHandle};
use crate::ir::{Command, Effect, Ir, Op, OpKind, OpOrigin, Operand, TextureOperand, Via};
use crate::passes::{Tap, TapKind};

const MOST_NAMES_LISTED: usize = 40;

/// What follows the node's path in a name: `[iteration]` and `.field`, both optional.
struct Suffix<'a> {
    iteration: Option<usize>,
    field: Option<&'a str>,
}

impl<'a> Suffix<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (iteration, rest) = match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((number, rest)) => (Some(number.parse().ok()?), rest),
            None => (None, text),
        };
        let field = if rest.is_empty() { None } else { Some(rest.strip_prefix('.')?) };
        Some(Self { iteration, field })
    }
}

/// The tap called `name`, which the handle `id` will read as items of `T`.
pub(super) fn of_buffer<T: GStruct>(ir: &Ir, name: &str, id: HandleId) -> Result<Tap> {
    let (node, path, suffix) = find_node(ir, name)?;
    let buffer = choose(buffers_of(node), suffix.field, "buffer").map_err(invalid(name))?;
    let wanted = WgslType::of::<T>();
    if let Some(item) = buffer.contents.filter(|item| !reads_as(item, &wanted)) {
        return Err(invalid(name)(format!(
            "its items are `{item}`, not `{wanted}`; tap it as that"
        )));
    }
    let kind = TapKind::Buffer { stride: stride_of::<T>() };
    Ok(Tap { id, kind, node: path, field: buffer.name, iteration: suffix.iteration })
}

/// The tap called `name`, which `handle` will read.
pub(super) fn of_texture(ir: &Ir, name: &str, handle: TextureHandle) -> Result<Tap> {
    let (node, path, suffix) = find_node(ir, name)?;
    let texture = choose(textures_of(ir, node), suffix.field, "texture").map_err(invalid(name))?;
    let TextureOperand { store, view, .. } = texture.contents;
    let first_seen = view.alone(ir.stores[store].desc());
    if let Some(problem) = first_seen.mismatch(handle.ty) {
        return Err(invalid(name)(problem));
    }
    let kind = TapKind::Texture { handle, first_seen };
    Ok(Tap { id: handle.id, kind, node: path, field: texture.name, iteration: suffix.iteration })
}

fn invalid(name: &str) -> impl Fn(String) -> Error {
    move |problem| Error::invalid(format!("tapping `{}`", plain(name)), problem)
}

/// The node that `name` means, with its path and the rest of the name.
fn find_node<'a, 'n>(ir: &'a Ir, name: &'n str) -> Result<(&'a Op, String, Suffix<'n>)> {
    let invalid = invalid(name);
    let ops = ir.unrolled_ops();
    let own_nodes = || ops.iter().map(|&op| &ir.ops[op]).filter(|op| op.origin == OpOrigin::User);
    let mut seen = HashSet::new();
    let labels = own_nodes().map(|node| node.label).filter(|&label| seen.insert(label));
    let paths: Vec<_> = labels.map(|label| (ir.labels.path(label), label)).collect();
    // A node's own name may have a dot or a bracket, so the longest path wins.
    let matches = paths
        .iter()
        .filter_map(|(path, label)| Some((path, *label, Suffix::parse(name.strip_prefix(path)?)?)));
    let Some((path, label, suffix)) = matches.min_by_key(|(path, ..)| name.len() - path.len())
    else {
        let paths = paths.iter().map(|(path, _)| path.as_str());
        return Err(invalid(format!("there is no such node; there are {}", nearest(name, paths))));
    };

    let iterations: Vec<_> = own_nodes().filter(|node| node.label == label).collect();
    let node = iterations.get(suffix.iteration.unwrap_or(0)).ok_or_else(|| {
        invalid(format!("the node's iterations count from 0 to {}", iterations.len() - 1))
    })?;
    Ok((node, path.clone(), suffix))
}

/// A buffer or a texture of a node.
struct NodeField<T> {
    name: String,
    contents: T,
    is_written: bool,
}

/// Each buffer with its item type. Only a program knows that.
fn buffers_of(node: &Op) -> Vec<NodeField<Option<&WgslType>>> {
    let field = |name: &str, contents, is_written| NodeField {
        name: name.to_owned(),
        contents,
        is_written,
    };
    match &node.kind {
        OpKind::Run(run) => {
            let fields = run.shader.spec.fields.iter().zip(&run.analysis.fields);
            let buffers = fields.filter_map(|(each, facts)| match &each.kind {
                FieldKind::Buffer(item) => Some(field(&each.name, Some(item), facts.writes)),
                _ => None,
            });
            buffers.collect()
        }
        OpKind::Command(command) => {
            let Command::Recorded(recorded) = &**command else { return Vec::new() };
            let uses = recorded.uses.iter().filter(|it| matches!(it.operand, Operand::Buffer(_)));
            uses.map(|used| field(&used.name, None, used.writes)).collect()
        }
        OpKind::Copy { .. } => vec![field("source", None, false), field("destination", None, true)],
        _ => vec![field("words", None, true)],
    }
}

fn textures_of(ir: &Ir, node: &Op) -> Vec<NodeField<TextureOperand>> {
    let mut effects = ir.effects(node);
    effects.retain(|effect| matches!(effect.via, Via::Field(_)));
    effects.dedup_by_key(|effect| effect.via);
    let texture = |effect: Effect| {
        let name = node.kind.binding_name(effect.via);
        let Operand::Texture(contents) = node.kind.operand(&name)? else { return None };
        Some(NodeField { name, contents, is_written: effect.writes })
    };
    effects.into_iter().filter_map(texture).collect()
}

/// The one of `fields` that is called `name`, or else the only one that the node writes. Each is a
/// `kind` of resource.
fn choose<T>(
    fields: Vec<NodeField<T>>,
    name: Option<&str>,
    kind: &str,
) -> Result<NodeField<T>, String> {
    let names = Vec::from_iter(fields.iter().map(|field| format!("`.{}`", field.name)));
    let mut meant =
        fields.into_iter().filter(|field| name.map_or(field.is_written, |name| name == field.name));
    if let (Some(field), None) = (meant.next(), meant.next()) {
        return Ok(field);
    }
    if names.is_empty() {
        return Err(format!(
            "the node has no {kind}s; `tap` takes a buffer, and `tap_texture` a texture"
        ));
    }
    let problem = match name {
        Some(_) => format!("the node has no such {kind}"),
        None => format!("the node does not write exactly one {kind}"),
    };
    Err(format!("{problem}; end the name with one of {}", names.join(", ")))
}

fn reads_as(item: &WgslType, wanted: &WgslType) -> bool {
    item == wanted
        || matches!((item.shape(), wanted.shape()), (Shape::Atomic(a), Shape::Scalar(b)) if a == b)
}

/// Lists `paths`, first those that have most of the words of `name`.
fn nearest<'a>(name: &str, paths: impl Iterator<Item = &'a str>) -> String {
    let words = || name.split(|c: char| !c.is_alphanumeric());
    let mut paths: Vec<_> = paths.collect();
    paths.sort_by_cached_key(|path| words().filter(|word| !path.contains(word)).count());
    let listed = paths.iter().take(MOST_NAMES_LISTED).map(|path| format!("`{}`", plain(path)));
    let listed = Vec::from_iter(listed).join(", ");
    match paths.len() {
        0 => "none".to_owned(),
        1..=MOST_NAMES_LISTED => listed,
        all => format!("{listed} and {} more, which `explain` lists", all - MOST_NAMES_LISTED),
    }
}
