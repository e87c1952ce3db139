//! The names of nodes and groups.
//!
//! The execution's own names and gexec's are counted apart. A second node called `blur` in a group
//! is `blur#2` whatever helpers there are, and helpers are numbered after all nodes of their name.

use std::sync::Arc;

use super::OpOrigin;
use crate::base::FastMap;
use crate::base::arena::{Interner, define_ids};

/// Keeps the cost of a path independent of the depth of its groups.
const LONGEST_PATH: usize = 32;

define_ids! {
    /// A node or a group. All iterations of a loop have the same labels.
    Label = "label";
}

/// A name within a group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Name {
    group: Option<Label>,
    text: Arc<str>,
    is_helper: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Labels {
    /// Each name with its ordinal, which counts the uses of that name from 1.
    labels: Interner<Label, (Name, u32)>,
    /// The highest ordinal of each name that helpers have, or might have.
    highest: FastMap<Name, u32>,
    /// The labels that passes have made, by the label and the name that they were asked for.
    beside: FastMap<(Label, &'static str), Label>,
}

impl Labels {
    pub(crate) fn intern(
        &mut self,
        group: Option<Label>,
        text: &Arc<str>,
        ordinal: u32,
        origin: OpOrigin,
    ) -> Label {
        let name = Name { group, text: text.clone(), is_helper: origin == OpOrigin::Helper };
        let count = self.labels.len();
        let label = self.labels.intern((name.clone(), ordinal));
        if self.labels.len() > count {
            let highest = self.highest.entry(name).or_default();
            *highest = ordinal.max(*highest);
        }
        label
    }

    /// The label of a helper in the group of `anchor`. Asking again gives the same label, so the
    /// helpers of all iterations of a loop share theirs.
    pub(crate) fn beside(&mut self, anchor: Label, text: &'static str) -> Label {
        if let Some(&label) = self.beside.get(&(anchor, text)) {
            return label;
        }
        let label = self.fresh_helper(self.group(anchor), text);
        self.beside.insert((anchor, text), label);
        label
    }

    /// A label that no other op has.
    pub(crate) fn fresh_helper(&mut self, group: Option<Label>, text: &str) -> Label {
        let name = Name { group, text: text.into(), is_helper: true };
        let ordinal = self.highest.get(&name).map_or(1, |highest| highest + 1);
        self.intern(group, &name.text, ordinal, OpOrigin::Helper)
    }

    pub(crate) fn name(&self, label: Label) -> &str {
        &self.labels[label].0.text
    }

    pub(crate) fn group(&self, label: Label) -> Option<Label> {
        self.labels[label].0.group
    }

    /// Such as `blur#2`.
    pub(crate) fn short(&self, label: Label) -> String {
        let (name, ordinal) = &self.labels[label];
        let taken_by_nodes = match name.is_helper {
            true => self.highest.get(&Name { is_helper: false, ..name.clone() }).copied(),
            false => None,
        };
        match ordinal + taken_by_nodes.unwrap_or(0) {
            1 => name.text.to_string(),
            ordinal => format!("{}#{ordinal}", name.text),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_never_takes_the_name_of_a_node() {
        let mut labels = Labels::default();
        let helper = labels.fresh_helper(None, "test");
        assert_eq!(labels.path(helper), "test");
        let node = labels.intern(None, &"test".into(), 1, OpOrigin::User);
        let later = labels.beside(node, "test");
        assert_eq!(
            [node, helper, later].map(|label| labels.path(label)),
            ["test", "test#2", "test#3"]
        );
        assert_eq!(labels.beside(node, "test"), later);
    }
}
