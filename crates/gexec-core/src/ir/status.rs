//! The faults and loops of a plan, and the words in which a run reports them.
//!
//! | Words | Hold |
//! | --- | --- |
//! | 1 | whether there was any fault |
//! | 1 | the number of bits in the log |
//! | 2 for each fault | what was needed, and what was found |
//! | 2 for each loop | its iterations, and whether it was cut off |
//! | 1 for each excess | the last count that a view's check found past its capacity |
//! | 1 for each entry counter | that counter before the run |
//! | the rest | the log: a bit for each gate, loop test and check that ran, in order |
//!
//! All iterations of a loop share the words of their faults. The log tells them apart.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Address, BufferId, Label, Labels, Numbers, StoreId, Value, Values};
use crate::base::FastSet;
use crate::base::arena::{Id, Interner, define_ids};
use crate::base::error::{Error, Limit, Result};
use crate::base::handle::HandleId;

define_ids! {
    FaultId = "fault";
    LoopId = "loop";
    ExcessId = "excess";
}

/// The words before those of the first fault.
const HEADER_WORDS: usize = 2;

/// Something that can go wrong in a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fault {
    Failure(Failure),
    Overflow {
        store: StoreId,
        growth: Growth,
    },
    /// A node writes more items than a counted buffer has room for. This is reported as an overflow.
    /// It is made while tracing, when stores do not have their final ids, so it has the buffer's name.
    PastCapacity {
        buffer: Arc<str>,
        growth: Growth,
    },
}

/// A fault that makes the run an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Failure {
    TooShort {
        node: Label,
        binding: Arc<str>,
    },
    /// A length that was set through a cast is not a whole number of the buffer's own items.
    PartialItem {
        node: Label,
        buffer: Arc<str>,
    },
    /// Two carried buffers share a counter, and their new lengths differ.
    UnequalLengths {
        node: Label,
        fields: [Arc<str>; 2],
    },
    OutOfRange {
        node: Label,
        binding: Arc<str>,
    },
    Limit {
        node: Label,
        limit: Limit,
        unit: &'static str,
    },
    Unmet {
        node: Label,
        problem: Arc<str>,
        /// An overflow in the same run may be its cause, and is reported in its place.
        yields_to_overflow: bool,
    },
}

impl Failure {
    pub(crate) fn error(&self, labels: &Labels, needed: u64, found: u64) -> Error {
        let node_named = |node: &Label| format!("node `{}`", labels.path(*node));
        match self {
            Self::Unmet { node, problem, .. } => {
                Error::Unmet { check: labels.path(*node), problem: problem.to_string() }
            }
            Self::TooShort { node, binding } => {
                let (node, binding) = (labels.path(*node), binding.to_string());
                Error::TooShort { node, binding, needed: needed as usize, found: found as usize }
            }
            Self::PartialItem { node, buffer } => Error::invalid(
                node_named(node),
                format!(
                    "it sets the length of a cast of `{buffer}` to {needed}, but the counter counts \
                     the items that `{buffer}` was made with, and whole ones hold only {found} of \
                     those; use a buffer that was made with the type of the cast"
                ),
            ),
            Self::UnequalLengths { node, fields: [first, second] } => Error::invalid(
                node_named(node),
                format!(
                    "the carried `{first}` and `{second}` share a counter, but the body returns \
                     {needed} items for one and {found} for the other; give each its own counter"
                ),
            ),
            // The shader keeps the least bound by inverting it, so that zero means no fault.
            Self::OutOfRange { node, binding } => Error::OutOfRange {
                node: labels.path(*node),
                binding: binding.to_string(),
                index: found as u32,
                bound: !(needed as u32),
            },
            Self::Limit { node, limit, unit } => {
                limit.error(needed, format!("{}, in {unit},", node_named(node)))
            }
        }
    }
}

/// How a buffer that overflowed gets more room. `stride` is the size of the items that overflowed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Growth {
    Region {
        id: HandleId,
        stride: u32,
    },
    /// A counted transient, by its growth key.
    Transient {
        key: Arc<str>,
        stride: u32,
    },
    /// Only its execution can size it.
    Impossible,
}

impl Growth {
    /// Whether both enlarge one buffer, in whatever items.
    pub(crate) fn is_of_same_buffer(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Region { id: a, .. }, Self::Region { id: b, .. }) => a == b,
            (Self::Transient { key: a, .. }, Self::Transient { key: b, .. }) => a == b,
            _ => false,
        }
    }
}

/// A check that the host makes before each run: `needed` must not pass `found` unless `enabled` is
/// zero.
#[derive(Debug)]
pub(crate) struct Requirement {
    pub(crate) needed: Value,
    pub(crate) found: Value,
    pub(crate) enabled: Value,
    pub(crate) failure: Failure,
}

/// A counter that each run copies into its status before it starts, so that the host can compare it
/// with the capacity of `buffer`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryCounter {
    pub(crate) counter: Address,
    pub(crate) buffer: BufferId,
    pub(crate) fault: FaultId,
}

#[derive(Debug, Default)]
pub(crate) struct Status {
    /// A run that overflows reports only that, because it will be run again with more room.
    pub(crate) all_yield_to_overflow: bool,
    pub(crate) faults: Interner<FaultId, Fault>,
    requirements: Vec<Requirement>,
    pub(crate) entry_counters: IndexMap<FaultId, EntryCounter>,
    /// Pairs of buffers whose capacities must stay equal, such as two queues that a loop swaps.
    pub(crate) grow_together: IndexSet<[Growth; 2]>,
    /// The counters of views, each with a capacity.
    excesses: Interner<ExcessId, (Address, u64)>,
    /// The maximum of each loop.
    loops: IndexMap<Label, u32>,
    required: FastSet<[Value; 3]>,
    /// The first store of each counted transient. A loop makes it anew in each iteration.
    transients: IndexMap<Arc<str>, StoreId>,
}

impl Status {
    pub(crate) fn failure(&mut self, failure: Failure) -> FaultId {
        self.faults.intern(Fault::Failure(failure))
    }

    pub(crate) fn overflow(&mut self, store: StoreId, growth: Growth) -> FaultId {
        let store = match &growth {
            Growth::Transient { key, .. } => *self.transients.entry(key.clone()).or_insert(store),
            _ => store,
        };
        self.faults.intern(Fault::Overflow { store, growth })
    }

    /// How each buffer that can overflow grows.
    pub(crate) fn growths(&self) -> impl Iterator<Item = &Growth> {
        self.faults.iter().filter_map(|(_, fault)| match fault {
            Fault::Overflow { growth, .. } | Fault::PastCapacity { growth, .. } => Some(growth),
            Fault::Failure(_) => None,
        })
    }

    pub(crate) fn excess(&mut self, counter: Address, capacity: u64) -> ExcessId {
        self.excesses.intern((counter, capacity))
    }

    /// Adds `requirement`. It is an error at once if no run could meet it.
    pub(crate) fn require(
        &mut self,
        requirement: Requirement,
        values: &mut Values,
        labels: &Labels,
    ) -> Result<()> {
        let Requirement { needed, found, enabled, ref failure } = requirement;
        let is_short = values.less(found, needed);
        let fails = values.product(is_short, enabled);
        match values.as_constant(fails) {
            Some(0) => {}
            Some(_) => {
                return Err(failure.error(labels, values.estimate(needed), values.estimate(found)));
            }
            None if self.required.insert([needed, found, enabled]) => {
                self.requirements.push(requirement);
            }
            None => {}
        }
        Ok(())
    }

    /// Removes the requirements, so that a pass can [`require`](Self::require) them in another form.
    pub(crate) fn take_requirements(&mut self) -> Vec<Requirement> {
        self.required = FastSet::default();
        std::mem::take(&mut self.requirements)
    }

    /// Fails if a run with these `numbers` would not meet a requirement.
    pub(crate) fn check_requirements(&self, numbers: &Numbers, labels: &Labels) -> Result<()> {
        for Requirement { needed, found, enabled, failure } in &self.requirements {
            let [needed, found, enabled] = [needed, found, enabled].map(|&value| numbers[value]);
            if needed > found && enabled != 0 {
                return Err(failure.error(labels, needed, found));
            }
        }
        Ok(())
    }

    /// The loop with this label. A loop within a loop is traced many times, and is one loop.
    pub(crate) fn add_loop(&mut self, label: Label, max: u32) -> LoopId {
        let entry = self.loops.entry(label);
        let id = LoopId::from_index(entry.index());
        let most = entry.or_default();
        *most = max.max(*most);
        id
    }

    /// Each loop with its label and its maximum.
    pub(crate) fn loops(&self) -> impl Iterator<Item = (LoopId, Label, u32)> {
        let loops = self.loops.iter().enumerate();
        loops.map(|(index, (&label, &max))| (LoopId::from_index(index), label, max))
    }

    pub(crate) fn is_loop(&self, label: Label) -> bool {
        self.loops.contains_key(&label)
    }

    // The places of the words are final once the passes have run.

    pub(crate) fn fault_slot(&self, fault: FaultId) -> usize {
        HEADER_WORDS + 2 * fault.index()
    }

    pub(crate) fn loop_slot(&self, id: LoopId) -> usize {
        HEADER_WORDS + 2 * (self.faults.len() + id.index())
    }

    pub(crate) fn excess_slot(&self, excess: ExcessId) -> usize {
        HEADER_WORDS + 2 * (self.faults.len() + self.loops.len()) + excess.index()
    }

    pub(crate) fn entry_slot(&self, index: usize) -> usize {
        self.excess_slot(ExcessId::from_index(self.excesses.len())) + index
    }

    /// The first word of the log.
    pub(crate) fn log_slot(&self) -> usize {
        self.entry_slot(self.entry_counters.len())
    }
}
