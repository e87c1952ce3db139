//! Finds the buffer that a tap's name means.

use std::collections::HashSet;

use super::escape::plain;
use crate::element::{GStruct, Shape, WgslType, stride_of};
use crate::error::{Error, Result};
use crate::graph::{Lowered, Node};
use crate::handle::HandleId;
use crate::layout::{Field, FieldKind};

const MOST_NAMES_LISTED: usize = 40;

/// A field of a node, by names that hold however often the graph is lowered.
#[derive(Clone, Debug)]
pub(crate) struct Tap {
    /// The handle that reads it.
    pub(crate) id: HandleId,
    pub(crate) stride: u32,
    pub(crate) node: String,
    pub(crate) field: Field,
    /// Which of the nodes that loops have made under this name, or else all.
    pub(crate) iteration: Option<usize>,
}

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

impl Tap {
    pub(crate) fn find<T: GStruct>(lowered: &Lowered, name: &str, id: HandleId) -> Result<Self> {
        let invalid =
            |problem: String| Error::invalid(format!("tapping `{}`", plain(name)), problem);
        let own_nodes = || lowered.nodes.iter().filter(|node| !node.is_helper);
        let mut seen = HashSet::new();
        let labels = own_nodes().map(|node| node.label).filter(|&label| seen.insert(label));
        let paths: Vec<_> = labels.map(|label| (lowered.labels.path(label), label)).collect();
        // A node's own name may have a dot or a bracket, so the longest path wins.
        let matches = paths.iter().filter_map(|(path, label)| {
            Some((path, *label, Suffix::parse(name.strip_prefix(path)?)?))
        });
        let Some((path, label, suffix)) = matches.min_by_key(|(path, ..)| name.len() - path.len())
        else {
            let paths = paths.iter().map(|(path, _)| path.as_str());
            return Err(invalid(format!(
                "there is no such node; there are {}",
                nearest(name, paths)
            )));
        };

        let iterations: Vec<_> = own_nodes().filter(|node| node.label == label).collect();
        let node = iterations.get(suffix.iteration.unwrap_or(0)).ok_or_else(|| {
            invalid(format!("the node's iterations count from 0 to {}", iterations.len() - 1))
        })?;
        let (field, item) = choose_field(node, suffix.field).map_err(invalid)?;
        let wanted = WgslType::of::<T>();
        if !(node.moves_words() || reads_as(item, &wanted)) {
            return Err(invalid(format!("its items are `{item}`, not `{wanted}`; tap it as that")));
        }
        let (node, field) = (path.clone(), field.clone());
        Ok(Self { id, stride: stride_of::<T>(), node, field, iteration: suffix.iteration })
    }
}

/// The buffer called `name`, or else the only one that the node writes.
fn choose_field<'a>(
    node: &'a Node,
    name: Option<&str>,
) -> Result<(&'a Field, &'a WgslType), String> {
    let fields = node.shader.spec.fields.iter().zip(&node.shader.analysis(false).fields);
    let buffers = fields.filter_map(|(field, facts)| match &field.kind {
        FieldKind::Buffer(item) => Some((field, item, facts.writes)),
        _ => None,
    });
    let mut meant = buffers
        .clone()
        .filter(|(field, _, writes)| name.map_or(*writes, |name| name == field.name));
    if let (Some((field, item, _)), None) = (meant.next(), meant.next()) {
        return Ok((field, item));
    }
    let problem = match name {
        Some(_) => "the node has no such buffer",
        None => "the node does not write exactly one buffer",
    };
    let names: Vec<_> = buffers.map(|(field, ..)| format!("`.{}`", field.name)).collect();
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
