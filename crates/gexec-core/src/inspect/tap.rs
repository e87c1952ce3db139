//! Finds the buffer that a tap's name means.

use std::collections::HashSet;

use super::escape::plain;
use crate::base::FieldKind;
use crate::base::element::{GStruct, Shape, WgslType, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::HandleId;
use crate::ir::{Ir, OpKind, OpOrigin};
use crate::passes::Tap;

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
pub(super) fn find<T: GStruct>(ir: &Ir, name: &str, id: HandleId) -> Result<Tap> {
    let invalid = |problem: String| Error::invalid(format!("tapping `{}`", plain(name)), problem);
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
    let buffer = choose_buffer(&node.kind, suffix.field).map_err(invalid)?;
    let wanted = WgslType::of::<T>();
    if let Some(item) = buffer.item.filter(|item| !reads_as(item, &wanted)) {
        return Err(invalid(format!("its items are `{item}`, not `{wanted}`; tap it as that")));
    }
    let (node, field) = (path.clone(), buffer.name.to_owned());
    Ok(Tap { id, stride: stride_of::<T>(), node, field, iteration: suffix.iteration })
}

/// A buffer of a node.
#[derive(Clone, Copy)]
struct NodeBuffer<'a> {
    name: &'a str,
    /// `None` for a fill or a copy, which knows no item type.
    item: Option<&'a WgslType>,
    is_written: bool,
}

fn buffers_of(node: &OpKind) -> Vec<NodeBuffer<'_>> {
    let words = |name, is_written| NodeBuffer { name, item: None, is_written };
    let OpKind::Run(run) = node else {
        return match node {
            OpKind::Copy { .. } => vec![words("source", false), words("destination", true)],
            _ => vec![words("words", true)],
        };
    };
    let fields = run.shader.spec.fields.iter().zip(&run.analysis.fields);
    let buffers = fields.filter_map(|(field, facts)| match &field.kind {
        FieldKind::Buffer(item) => {
            Some(NodeBuffer { name: &field.name, item: Some(item), is_written: facts.writes })
        }
        _ => None,
    });
    buffers.collect()
}

/// The buffer called `name`, or else the only one that the node writes.
fn choose_buffer<'a>(node: &'a OpKind, name: Option<&str>) -> Result<NodeBuffer<'a>, String> {
    let buffers = buffers_of(node);
    let mut meant =
        buffers.iter().filter(|buffer| name.map_or(buffer.is_written, |name| name == buffer.name));
    if let (Some(&buffer), None) = (meant.next(), meant.next()) {
        return Ok(buffer);
    }
    let problem = match name {
        Some(_) => "the node has no such buffer",
        None => "the node does not write exactly one buffer",
    };
    let names: Vec<_> = buffers.iter().map(|buffer| format!("`.{}`", buffer.name)).collect();
    Err(match names.is_empty() {
        true => "the node has no buffers; read a texture with `read_texture`".to_owned(),
        false => format!("{problem}; end the name with one of {}", names.join(", ")),
    })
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
