//! The groups that are open while tracing, and how often each name has been used in them.

use std::sync::Arc;

use crate::base::FastMap;
use crate::ir::{Label, Labels, OpOrigin};

#[derive(Debug, Default)]
struct Group {
    label: Option<Label>,
    uses: FastMap<Arc<str>, u32>,
    helper_uses: FastMap<Arc<str>, u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Naming {
    outer: Vec<Group>,
    current: Group,
}

impl Naming {
    pub(super) fn next_label(
        &mut self,
        labels: &mut Labels,
        name: &Arc<str>,
        origin: OpOrigin,
    ) -> Label {
        let uses = match origin {
            OpOrigin::User => &mut self.current.uses,
            OpOrigin::Helper => &mut self.current.helper_uses,
        };
        let ordinal = *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        labels.intern(self.current.label, name, ordinal, origin)
    }

    /// The innermost open group.
    pub(crate) fn group(&self) -> Option<Label> {
        self.current.label
    }

    /// How many groups are open.
    pub(crate) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(super) fn open(&mut self, label: Label) {
        let group = Group { label: Some(label), ..Group::default() };
        self.outer.push(std::mem::replace(&mut self.current, group));
    }

    pub(crate) fn close(&mut self) {
        self.close_to(self.depth().saturating_sub(1));
    }

    pub(crate) fn close_to(&mut self, depth: usize) {
        if let Some(group) = self.outer.drain(depth..).next() {
            self.current = group;
        }
    }

    /// Gives the next iteration of a loop the labels of the last.
    pub(crate) fn restart_group(&mut self) {
        self.current.uses.clear();
        self.current.helper_uses.clear();
    }
}
