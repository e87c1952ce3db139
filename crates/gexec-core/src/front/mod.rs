//! What applications write: layouts, programs, executions, and the graph that they are added to.

pub(crate) mod execution;
pub(crate) mod graph;
pub(crate) mod layout;
pub(crate) mod program;
pub(crate) mod resources;
