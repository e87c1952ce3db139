//! The groups that are open while tracing, and how often each name has been used in them.
//!
//! Each iteration of a loop asks for the same labels and names, so they are remembered.

use std::sync::Arc;

use crate::base::FastMap;
use crate::ir::{Label, Labels, OpKind, OpOrigin, Via};

/// One name within one group.
#[derive(Debug, Default)]
struct Uses {
    /// Its uses since the group was last opened or restarted.
    count: usize,
    /// The label of its first use, of its second, and so on.
    labels: Vec<Label>,
}

#[derive(Debug, Default)]
struct Group {
    label: Option<Label>,
    uses: FastMap<Box<str>, Uses>,
    helper_uses: FastMap<Box<str>, Uses>,
}

#[derive(Debug, Default)]
pub(crate) struct Naming {
    outer: Vec<Group>,
    current: Group,
    /// The groups that have been closed. The next iteration of a loop opens them again.
    closed: FastMap<Option<Label>, Group>,
    paths: FastMap<Label, Arc<str>>,
    /// By the serial number of a program.
    binding_names: FastMap<(u64, Via), Arc<str>>,
}

impl Naming {
    pub(super) fn next_label(
        &mut self,
        labels: &mut Labels,
        name: &str,
        origin: OpOrigin,
    ) -> Label {
        let all_uses = match origin {
            OpOrigin::User => &mut self.current.uses,
            OpOrigin::Helper => &mut self.current.helper_uses,
        };
        let uses = match all_uses.get_mut(name) {
            Some(uses) => uses,
            None => all_uses.entry(name.into()).or_default(),
        };
        uses.count += 1;
        if uses.count > uses.labels.len() {
            let ordinal = uses.count as u32;
            uses.labels.push(labels.intern(self.current.label, &name.into(), ordinal, origin));
        }
        uses.labels[uses.count - 1]
    }

    pub(super) fn path(&mut self, labels: &Labels, label: Label) -> Arc<str> {
        self.paths.entry(label).or_insert_with(|| labels.path(label).into()).clone()
    }

    /// What errors call the binding by which `op` has an effect.
    pub(super) fn binding_name(&mut self, op: &OpKind, via: Via) -> Arc<str> {
        let new = || op.binding_name(via).into();
        match op {
            OpKind::Run(run) => {
                self.binding_names.entry((run.shader.serial, via)).or_insert_with(new).clone()
            }
            _ => new(),
        }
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
        let label = Some(label);
        let group = self.closed.remove(&label).unwrap_or(Group { label, ..Group::default() });
        self.outer.push(std::mem::replace(&mut self.current, group));
        self.restart_group();
    }

    pub(crate) fn close(&mut self) {
        self.close_to(self.depth().saturating_sub(1));
    }

    pub(crate) fn close_to(&mut self, depth: usize) {
        for outer in self.outer.drain(depth..).rev() {
            let group = std::mem::replace(&mut self.current, outer);
            self.closed.insert(group.label, group);
        }
    }

    /// Gives the next iteration of a loop the labels of the last.
    pub(crate) fn restart_group(&mut self) {
        let Group { uses, helper_uses, .. } = &mut self.current;
        uses.values_mut().chain(helper_uses.values_mut()).for_each(|uses| uses.count = 0);
    }
}
