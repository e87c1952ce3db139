//! The step after each dispatch that pushes or pops.

use gexec::{Error, GBuffer, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;

use super::state::State;

/// Leaves room to add a length to a ticket, which stops at 2³¹.
const MOST_ITEMS: usize = 1 << 30;

/// A queue's buffers, without its functions and its commit.
#[derive(Clone, GLayout)]
pub(super) struct Parts<T: GStruct> {
    pub(super) ring: GBuffer<T>,
    pub(super) state: GBuffer<State>,
}

pub(super) fn add<T: GStruct>(graph: &mut Graph<'_>, parts: Parts<T>) -> Result<()> {
    // `GPlan::grow` raises a capacity without asking the queue.
    check_capacity(graph.capacity(parts.ring)?)?;
    let commit = GProgram::<(), Parts<T>>::builder("commit queue")
        .over(|_, _| 1)
        .never_overflows()
        .uninit_workgroup_memory()
        .kernel(gexec_shaders::queue::COMMIT)?;
    graph.add(commit, parts).map(drop)
}

pub(super) fn check_capacity(capacity: usize) -> Result<u32> {
    if capacity > MOST_ITEMS {
        let problem = format!("it holds at most {MOST_ITEMS} items, not {capacity}; use several");
        return Err(Error::invalid("a queue", problem));
    }
    Ok(capacity as u32)
}
