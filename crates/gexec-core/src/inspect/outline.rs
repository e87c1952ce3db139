//! Nodes and the groups round them, as a tree. All iterations of a loop share their rows.

use std::collections::{HashMap, HashSet};

use crate::ir::{Label, Labels};

/// Keeps the length of a line independent of the depth of its groups.
const DEEPEST_INDENT: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) label: Label,
    pub(super) parent: Option<usize>,
    pub(super) depth: usize,
    pub(super) is_group: bool,
}

pub(super) struct Outline {
    /// In the order of first appearance, each group before its members.
    pub(super) rows: Vec<Row>,
    indices: HashMap<Label, usize>,
}

impl Outline {
    pub(super) fn new(labels: &Labels, nodes: impl Iterator<Item = Label>) -> Self {
        let mut members: HashMap<Option<Label>, Vec<Label>> = HashMap::new();
        let mut seen = HashSet::new();
        for node in nodes {
            let outwards = std::iter::successors(Some(node), |&label| labels.group(label));
            for label in outwards.take_while(|&label| seen.insert(label)) {
                members.entry(labels.group(label)).or_default().push(label);
            }
        }
        let mut this = Self { rows: Vec::new(), indices: HashMap::new() };
        let mut pending = Vec::from_iter(members.remove(&None).into_iter().flatten().rev());
        while let Some(label) = pending.pop() {
            let parent = labels.group(label).map(|group| this.row_of(group));
            let depth = parent.map_or(0, |parent| this.rows[parent].depth + 1);
            let inside = members.remove(&Some(label));
            this.indices.insert(label, this.rows.len());
            this.rows.push(Row { label, parent, depth, is_group: inside.is_some() });
            pending.extend(inside.into_iter().flatten().rev());
        }
        this
    }

    pub(super) fn row_of(&self, label: Label) -> usize {
        self.indices[&label]
    }
}

pub(super) fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(DEEPEST_INDENT))
}
