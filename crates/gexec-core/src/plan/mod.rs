//! The planner: from steps with reads and writes to an order, passes and shared buffers.
//!
//! It is plain data and knows nothing of wgpu. The stages are:
//!
//! 1. `cull` drops steps whose writes nobody can see.
//! 2. `dag` links the rest by their hazards.
//! 3. `order` chooses between the order written and an order by level.
//! 4. `share` gives transients whose lifetimes do not meet the same buffer.
//!
//! `flow` answers afterwards which buffers a fault in one of them reaches.

mod cull;
mod dag;
pub(crate) mod flow;
mod order;
mod share;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use dag::{Dag, Hazard};
pub(crate) use order::MOST_PASSES;
pub(crate) use share::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Write {
    None,
    /// What was there before may survive.
    Partial,
    /// Nothing that was there before can be seen afterwards.
    Full,
}

/// All that one step does with one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    pub(crate) resource: usize,
    pub(crate) reads: bool,
    pub(crate) write: Write,
}

impl Access {
    pub(crate) fn writes(self) -> bool {
        self.write != Write::None
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Work,
    /// Prepares a transient, and should run as late as it can.
    Prepare,
    /// Checks the given step, and runs exactly if that step does. If it comes after that step,
    /// nothing between them writes what it reads.
    Observe(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    /// At most one for each resource.
    pub(crate) accesses: Vec<Access>,
    pub(crate) role: Role,
    /// It runs only if no step before the given one overflowed a buffer.
    pub(crate) guarded_from: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// Outlives the run, so no write to it is culled.
    Persistent,
    /// A transient that the result reaches: it is read after the run, and never shared.
    Kept,
    /// A transient that ends with its last use.
    Scratch,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Resource {
    pub(crate) lifetime: Lifetime,
    pub(crate) bytes: u64,
}

#[derive(Debug)]
pub(crate) struct Schedule {
    /// Its nodes are all the steps as written; culled ones have no edges.
    pub(crate) dag: Dag,
    /// The steps that run, in the order in which they run.
    pub(crate) order: Vec<usize>,
    /// The compute passes, as ranges of `order`. There are at most [`MOST_PASSES`].
    pub(crate) passes: Vec<Range<usize>>,
    pub(crate) pool: Pool,
}

impl Schedule {
    pub(crate) fn new(steps: &[Step], resources: &[Resource]) -> Self {
        let live = cull::live_steps(steps, resources);
        let dag = dag::build(steps, &live, resources.len());
        let (order, passes, pool) = order::choose(steps, resources, &live, &dag);
        Self { dag, order, passes, pool }
    }
}
