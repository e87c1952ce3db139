//! The scheduler: from steps with reads and writes to an order, passes and shared buffers.
//!
//! It is plain data and knows nothing of wgpu. The stages are:
//!
//! 1. `cull` finds the steps whose writes can be seen. The others are left out of the rest.
//! 2. `dag` links the steps by their hazards.
//! 3. `order` chooses between the order written and an order by level.
//! 4. `share` gives transients whose lifetimes do not overlap the same buffer or texture.
//!
//! A range of steps may be a cycle, which runs several times in a row. `cycles` describes those.

mod cull;
mod cycles;
mod dag;
mod order;
mod share;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use cull::live_steps;
pub(crate) use cycles::{Cursor, CycleRange, CycleRanges};
pub(crate) use dag::{Dag, Hazard, build as build_dag};
pub(crate) use order::MOST_PASSES;
pub(crate) use share::Pool;

use crate::base::arena::{Arena, define_ids};
use crate::base::texture::{Layers, TextureDesc};

define_ids! {
    /// A step, in the order written.
    StepId = "step";
    /// A wgpu buffer or texture. wgpu tracks the hazards of a buffer as a whole.
    ResourceId = "r";
    /// A buffer of the [`Pool`].
    ScratchId = "scratch";
    /// A texture of the [`Pool`].
    ScratchTextureId = "texture";
    /// Steps that run several times in a row.
    CycleId = "cycle";
}

pub(crate) type Steps = Arena<StepId, Step>;
pub(crate) type Resources = Arena<ResourceId, Resource>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Write {
    None,
    /// What was there before may survive.
    Partial,
    /// Nothing that was there before can be seen afterwards.
    Full,
}

/// All that one step does with one resource, or with some layers of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    pub(crate) resource: ResourceId,
    /// `None` for a buffer.
    pub(crate) layers: Option<Layers>,
    pub(crate) reads: bool,
    pub(crate) write: Write,
}

impl Access {
    pub(crate) fn writes(self) -> bool {
        self.write != Write::None
    }
}

/// Why a step is there. `Other` is how it names another step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role<Other = StepId> {
    #[default]
    Work,
    /// It prepares a transient, and should run as late as it can.
    Prepare,
    /// It runs exactly if the given step does, as a check of that step must. If it comes after
    /// that step, nothing between them writes what it reads.
    Accompany(Other),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    /// At most one for each buffer, and for each range of layers.
    pub(crate) accesses: Vec<Access>,
    pub(crate) role: Role,
}

impl Step {
    /// Adds `access`, or merges it into an earlier one of the same memory.
    pub(crate) fn add(&mut self, access: Access) {
        let memory = |access: &Access| (access.resource, access.layers);
        match self.accesses.iter_mut().find(|earlier| memory(earlier) == memory(&access)) {
            Some(earlier) => {
                earlier.reads |= access.reads;
                earlier.write = earlier.write.max(access.write);
            }
            None => self.accesses.push(access),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// It outlives the run, so no write to it is culled.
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
    /// `None` for a buffer.
    pub(crate) texture: Option<TextureDesc>,
    /// How many of the cycles round its first use make it anew in each turn, from the outside in.
    pub(crate) cycle_depth: usize,
}

#[derive(Debug)]
pub(crate) struct Schedule {
    /// The steps in the order in which they run.
    pub(crate) order: Vec<StepId>,
    /// The compute passes, as ranges of `order`. One that starts within a cycle does so in each turn.
    pub(crate) passes: Vec<Range<usize>>,
    /// The passes of a whole run. There are at most [`MOST_PASSES`].
    pub(crate) pass_count: usize,
    pub(crate) pool: Pool,
}

impl Schedule {
    pub(crate) fn new(steps: &Steps, resources: &Resources, cycles: &CycleRanges) -> Self {
        let dag = dag::build(steps, resources.len());
        let (order, passes, pool) = order::choose(steps, resources, &dag, cycles);
        Self { order, pass_count: order::count_passes(&passes, &cycles.runs()), passes, pool }
    }

    /// Whether the step at this `position` of the order starts a pass other than the first.
    pub(crate) fn splits_at(&self, position: usize) -> bool {
        position > 0 && self.passes.binary_search_by_key(&position, |pass| pass.start).is_ok()
    }
}
