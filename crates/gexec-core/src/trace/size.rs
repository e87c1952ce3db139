//! The limit on the size of a graph. Loops are unrolled, so it is checked as early as possible.

use std::cell::Cell;

use crate::base::error::{Limit, Result};

/// The most nodes that one graph can have, with its loops unrolled and the nodes that gexec adds.
pub const MAX_NODES: usize = 1 << 20;

const NODE_LIMIT: Limit = Limit {
    name: "MAX_NODES",
    allowed: MAX_NODES as u64,
    cure: "loops are unrolled, so lower their counts and run the plan more often",
};

pub(crate) fn check_node_count(nodes: u64) -> Result<()> {
    NODE_LIMIT.check(nodes, || "the graph, in nodes,".to_owned())
}

/// A lower bound on the nodes of a graph. Passes add more, so it is checked again after them.
#[derive(Debug)]
pub(crate) struct GraphSize {
    nodes: u64,
    /// How often the loops that are being traced are sure to repeat the next node.
    repeats: Cell<u64>,
}

impl Default for GraphSize {
    fn default() -> Self {
        Self { nodes: 0, repeats: Cell::new(1) }
    }
}

impl GraphSize {
    pub(crate) fn nodes(&self) -> u64 {
        self.nodes
    }

    pub(crate) fn add_node(&mut self) -> Result<()> {
        self.nodes += 1;
        self.check_room_for(0)
    }

    pub(crate) fn check_room_for(&self, more: u64) -> Result<()> {
        check_node_count(self.nodes.saturating_add(more))
    }

    /// Starts a loop whose `count` iterations are the same unless they ask for their index. Nested
    /// ones multiply, so a graph that is too large is refused before any of it is traced.
    pub(crate) fn enter_uniform_loop(&mut self, count: u32) -> Result<()> {
        let repeats = self.repeats.get() * u64::from(count.max(1));
        check_node_count(repeats)?;
        self.repeats.set(repeats);
        Ok(())
    }

    pub(crate) fn leave_uniform_loop(&mut self, count: u32) {
        self.repeats.update(|repeats| (repeats / u64::from(count.max(1))).max(1));
    }

    /// An iteration has asked for its index, so the others may be smaller.
    pub(crate) fn note_that_iterations_differ(&self) {
        self.repeats.set(1);
    }
}
