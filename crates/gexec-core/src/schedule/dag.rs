//! Links steps by their hazards.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Access, ResourceId, StepId, Steps};
use crate::base::arena::{Arena, Id};
use crate::base::texture::Layers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hazard {
    /// The later step reads what the earlier one wrote.
    ReadsWritten,
    /// The later step writes what the earlier one read.
    OverwritesRead,
    /// Both write.
    OverwritesWritten,
}

/// Why one step must wait for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dependency {
    pub(crate) resource: ResourceId,
    pub(crate) hazard: Hazard,
}

/// Node `n` is step `n`. Every edge leads from an earlier step to a later one.
pub(crate) type Dag = DiGraph<(), Dependency>;

pub(crate) fn build(steps: &Steps, resources: usize) -> Dag {
    let mut dag = Dag::with_capacity(steps.len(), 2 * steps.len());
    for _ in steps.ids() {
        dag.add_node(());
    }
    let mut histories = Arena::filled(resources, History::default());
    for step in steps.ids() {
        for access in &steps[step].accesses {
            let resource = access.resource;
            histories[resource].add(step, access, |earlier, hazard| {
                // One step may use overlapping layers of a texture in several ways.
                if earlier != step {
                    let [from, to] = [earlier, step].map(|step| NodeIndex::new(step.index()));
                    dag.add_edge(from, to, Dependency { resource, hazard });
                }
            });
        }
    }
    dag
}

/// The uses of one resource that no later write has covered. A buffer has at most one such write.
#[derive(Clone, Default)]
struct History {
    writes: Vec<Use>,
    reads: Vec<Use>,
}

#[derive(Clone, Copy)]
struct Use {
    step: StepId,
    layers: Option<Layers>,
}

impl Use {
    fn overlaps(self, other: Self) -> bool {
        self.layers.zip(other.layers).is_none_or(|(own, other)| own.overlaps(other))
    }

    fn covers(self, other: Self) -> bool {
        self.layers.zip(other.layers).is_none_or(|(own, other)| own.contains(other))
    }
}

impl History {
    /// Notes the `access` of `step`, and calls `link` with each step that it must wait for.
    fn add(&mut self, step: StepId, access: &Access, mut link: impl FnMut(StepId, Hazard)) {
        let new = Use { step, layers: access.layers };
        for &write in self.writes.iter().filter(|write| write.overlaps(new)) {
            let lies_between =
                |read: &Use| read.step > write.step && read.overlaps(write) && read.overlaps(new);
            if access.reads || !access.writes() {
                link(write.step, Hazard::ReadsWritten);
            // With a read between the two writes, the edges through it order both.
            } else if !self.reads.iter().any(lies_between) {
                link(write.step, Hazard::OverwritesWritten);
            }
        }
        if !access.writes() {
            return self.reads.push(new);
        }
        for read in self.reads.iter().filter(|read| read.overlaps(new)) {
            link(read.step, Hazard::OverwritesRead);
        }
        self.reads.retain(|&read| !new.covers(read));
        self.writes.retain(|&write| !new.covers(write));
        self.writes.push(new);
    }
}
