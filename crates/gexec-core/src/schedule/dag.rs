//! Links steps by their hazards.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{ResourceId, StepId, Steps};
use crate::base::arena::{Arena, Id};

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
    let mut writers: Arena<ResourceId, Option<StepId>> = Arena::filled(resources, None);
    let mut readers: Arena<ResourceId, Vec<StepId>> = Arena::filled(resources, Vec::new());
    for step in steps.ids() {
        for access in &steps[step].accesses {
            let resource = access.resource;
            let mut link = |earlier: StepId, hazard: Hazard| {
                dag.add_edge(
                    NodeIndex::new(earlier.index()),
                    NodeIndex::new(step.index()),
                    Dependency { resource, hazard },
                );
            };
            match writers[resource] {
                Some(writer) if access.reads || !access.writes() => {
                    link(writer, Hazard::ReadsWritten)
                }
                // With readers between the two writes, the edges through them order both.
                Some(writer) if readers[resource].is_empty() => {
                    link(writer, Hazard::OverwritesWritten)
                }
                _ => {}
            }
            if access.writes() {
                readers[resource].drain(..).for_each(|reader| link(reader, Hazard::OverwritesRead));
                writers[resource] = Some(step);
            } else {
                readers[resource].push(step);
            }
        }
    }
    dag
}
