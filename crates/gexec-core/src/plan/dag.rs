//! Links steps by their hazards.

use petgraph::graph::{DiGraph, NodeIndex};

use super::Step;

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
    pub(crate) resource: usize,
    pub(crate) hazard: Hazard,
}

/// Node `n` is step `n`. Every edge leads from an earlier step to a later one.
pub(crate) type Dag = DiGraph<(), Dependency>;

pub(super) fn build(steps: &[Step], live: &[usize], resources: usize) -> Dag {
    let mut dag = Dag::with_capacity(steps.len(), 2 * live.len());
    for _ in steps {
        dag.add_node(());
    }
    let mut writers: Vec<Option<usize>> = vec![None; resources];
    let mut readers: Vec<Vec<usize>> = vec![Vec::new(); resources];
    for &step in live {
        for access in &steps[step].accesses {
            let resource = access.resource;
            let mut link = |earlier: usize, hazard: Hazard| {
                dag.add_edge(
                    NodeIndex::new(earlier),
                    NodeIndex::new(step),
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
