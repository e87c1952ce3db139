//! The names of nodes and groups.

use std::collections::HashMap;
use std::sync::Arc;

use super::Graph;
use crate::interner::Interner;

/// Keeps the cost of a path independent of the depth of its groups.
const LONGEST_PATH: usize = 32;

/// A node or a group. All iterations of a loop have the same labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Part {
    group: Option<Label>,
    name: Arc<str>,
    /// Counts the uses of the name within the group, from 1.
    ordinal: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Labels(Interner<Part>);

impl Labels {
    pub(crate) fn name(&self, label: Label) -> &str {
        &self.0[label.0].name
    }

    pub(crate) fn group(&self, label: Label) -> Option<Label> {
        self.0[label.0].group
    }

    /// Such as `blur#2`.
    pub(crate) fn short(&self, label: Label) -> String {
        match &self.0[label.0] {
            Part { name, ordinal: 1, .. } => name.to_string(),
            Part { name, ordinal, .. } => format!("{name}#{ordinal}"),
        }
    }

    /// Such as `step/blur#2`.
    pub(crate) fn path(&self, label: Label) -> String {
        let outwards = std::iter::successors(Some(label), |&label| self.group(label));
        let mut parts: Vec<_> = outwards.take(LONGEST_PATH).map(|part| self.short(part)).collect();
        parts.reverse();
        parts.join("/")
    }
}

#[derive(Debug, Default)]
struct Group {
    label: Option<Label>,
    uses: HashMap<Arc<str>, u32>,
}

/// The open groups.
#[derive(Debug, Default)]
pub(super) struct Naming {
    outer: Vec<Group>,
    current: Group,
}

impl Naming {
    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(super) fn close_to(&mut self, depth: usize) {
        if let Some(group) = self.outer.drain(depth..).next() {
            self.current = group;
        }
    }

    pub(super) fn group(&self) -> Option<Label> {
        self.current.label
    }

    /// Gives the next iteration the labels of the last.
    pub(super) fn restart_group(&mut self) {
        self.current.uses.clear();
    }
}

impl Graph<'_> {
    pub(super) fn label(&mut self, name: &Arc<str>) -> Label {
        let group = &mut self.names.current;
        let ordinal = *group.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        Label(self.out.labels.0.intern(Part { group: group.label, name: name.clone(), ordinal }))
    }

    pub(super) fn path(&self, label: Label) -> String {
        self.out.labels.path(label)
    }

    /// What errors call a method of the graph.
    pub(super) fn place(&self, method: &str) -> String {
        match self.names.group() {
            Some(group) => format!("`{method}` in `{}`", self.path(group)),
            None => format!("`{method}`"),
        }
    }

    pub(crate) fn open_group(&mut self, name: &Arc<str>) -> Label {
        let label = self.label(name);
        let group = Group { label: Some(label), uses: HashMap::new() };
        self.names.outer.push(std::mem::replace(&mut self.names.current, group));
        label
    }

    pub(crate) fn close_group(&mut self) {
        self.names.close_to(self.names.depth().saturating_sub(1));
    }
}
