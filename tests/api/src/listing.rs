//! A crate's API as lines, each of which is a promise to its users.
//!
//! `public-api` renders the items. This module leaves out of its lines what users cannot see, such
//! as the private module that defines an item, and adds what they lack.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use public_api::PublicItem;
use rustdoc_types::{Crate, FORMAT_VERSION, Id, Impl, ItemEnum};

use crate::{Lines, shapes};

/// The compiler implements these, and stable Rust cannot name them.
const UNSTABLE_TRAITS: [&str; 4] = ["Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

/// Lists the crate that rustdoc has described in the file `json`.
pub(crate) fn of_crate(json: &Path) -> Result<Lines> {
    let text = fs::read_to_string(json).with_context(|| format!("reading {}", json.display()))?;
    let value: serde_json::Value = serde_json::from_str(&text)?;
    let format = &value["format_version"];
    ensure!(
        *format == FORMAT_VERSION,
        "this rustdoc writes version {format} of its JSON, and only {FORMAT_VERSION} can be read"
    );
    let docs: Crate = serde_json::from_value(value)?;
    let builder = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true);
    let items: Vec<_> = builder.build()?.into_items().collect();

    let rendered: HashMap<_, _> = items.iter().map(|item| (item.id(), item.to_string())).collect();
    let hidden_paths = hidden_paths(&docs, &items);
    let lines = items.iter().flat_map(|item| lines_of(item, &docs, &rendered));
    Ok(lines.map(|line| shorten_paths(&line, &hidden_paths)).collect())
}

fn lines_of(item: &PublicItem, docs: &Crate, rendered: &HashMap<Id, String>) -> Vec<String> {
    let line = item.to_string();
    let definition = &docs.index[&item.id()];
    if let Some(parent) = item.parent_id()
        && let ItemEnum::Impl(block) = &docs.index[&parent].inner
    {
        // A trait fixes the signatures of its methods, but not its associated types.
        let is_trait_method =
            block.trait_.is_some() && matches!(definition.inner, ItemEnum::Function(_));
        if is_trait_method {
            return Vec::new();
        }
        // The bounds of a block are part of the signature of each of its members.
        return vec![format!("{} {{ {line} }}", rendered[&parent])];
    }
    match &definition.inner {
        ItemEnum::Impl(block) if !is_promise(block) => Vec::new(),
        // It comes from another crate, whose own lines describe it. One name can be re-exported
        // as two kinds of item, such as a trait and a derive.
        ItemEnum::Use(import) => match import.id.and_then(|id| docs.paths.get(&id)) {
            Some(source) => vec![format!("{line} = {:?} {}", source.kind, source.path.join("::"))],
            None => vec![line],
        },
        _ => {
            let line = without_private_fields(&line);
            let shapes = shapes::of(definition, docs).into_iter();
            shapes.map(|shape| format!("{line} {shape}")).chain([line.to_owned()]).collect()
        }
    }
}

/// Whether `block` implements a trait that users can rely on. A type may gain an auto trait, so
/// lacking one is no promise.
fn is_promise(block: &Impl) -> bool {
    let Some(implemented) = &block.trait_ else { return false };
    let name = implemented.path.rsplit("::").next().unwrap_or_default();
    !block.is_negative && !UNSTABLE_TRAITS.contains(&name)
}

/// Turns `pub struct Gpu(_, _)` into `pub struct Gpu`, as if its private fields had names.
fn without_private_fields(line: &str) -> &str {
    let Some((head, fields)) = line.rsplit_once('(') else { return line };
    let are_private =
        fields.strip_suffix(')').is_some_and(|fields| fields.split(", ").all(|field| field == "_"));
    if line.contains("pub struct ") && are_private { head } else { line }
}

/// The paths at which sealed traits and other crates' items are defined, which may lead through
/// private modules. The crate's own public items are rendered by their public paths.
fn hidden_paths(docs: &Crate, items: &[PublicItem]) -> HashSet<String> {
    let public: HashSet<Id> = items.iter().map(PublicItem::id).collect();
    let others = docs.paths.iter().filter(|(id, _)| !public.contains(id));
    let mut paths: HashSet<_> = others.map(|(_, item)| item.path.join("::")).collect();
    // A private module can have the path of a public function.
    for item in public.iter().filter_map(|id| docs.paths.get(id)) {
        paths.remove(&item.path.join("::"));
    }
    paths
}

/// Cuts each of `paths` in `line` down to its crate and its name.
fn shorten_paths(line: &str, paths: &HashSet<String>) -> String {
    let is_in_path = |character: char| character.is_alphanumeric() || "_:".contains(character);
    let mut shortened = String::new();
    for piece in line.split_inclusive(|character| !is_in_path(character)) {
        let path = piece.trim_end_matches(|character| !is_in_path(character));
        match (path.split_once("::"), path.rsplit_once("::")) {
            (Some((owner, _)), Some((_, name))) if paths.contains(path) => {
                shortened += &format!("{owner}::{name}{}", &piece[path.len()..]);
            }
            _ => shortened += piece,
        }
    }
    shortened
}
