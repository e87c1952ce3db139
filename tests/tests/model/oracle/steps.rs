//! A run as it is encoded: loops are unrolled, and all that the host knows is filled in.

use std::collections::BTreeMap;

use super::memory::{Address, Allocation, View};
use crate::action::Uniforms;
use crate::script::{Kernel, Name};

pub(super) struct Recording {
    pub plan: Name,
    pub steps: Vec<Step>,
    /// The region's counted buffers whose counters the run can reach.
    pub counted_buffers: Vec<View>,
    /// The memory of which `counted_by` makes views.
    pub viewed: Vec<Allocation>,
    /// The execution's results, and the taps.
    pub results: BTreeMap<Name, View>,
}

pub(super) enum Step {
    Create {
        allocation: Allocation,
        words: usize,
        value: Option<u32>,
    },
    /// Stores the length of `source`, as `words_per_group` for each `group` of its words.
    Freeze {
        source: View,
        group: usize,
        words_per_group: usize,
        snapshot: Address,
    },
    /// From here on, the counter of this view can overflow it.
    Count(View),
    RequireLength {
        needed: View,
        found: View,
    },
    Node(Box<Node>),
    When(Flag, Vec<Step>),
    Loop(Name, Vec<Iteration>),
}

pub(super) struct Node {
    pub name: Name,
    pub kernel: Kernel,
    pub sources: Vec<View>,
    pub target: View,
    pub uniforms: Uniforms,
    /// What `Assign` multiplies by.
    pub factor: u32,
    pub iteration: u32,
    /// It is one of several nodes that come from one operation, as in a loop.
    pub shares_name: bool,
}

impl Node {
    pub(super) fn written_counter(&self) -> Option<Address> {
        self.target.counter().filter(|_| self.kernel.needs_counter() || self.kernel.fits_target())
    }
}

pub(super) struct Iteration {
    pub done: Flag,
    /// `None` once the loop has reached its maximum.
    pub body: Option<Vec<Step>>,
    /// Copies the state back into the buffers that were passed in, if the loop ends here.
    pub exit: Vec<Step>,
}

pub(super) struct Flag {
    pub source: FlagSource,
    pub is_negated: bool,
}

pub(super) enum FlagSource {
    Host(bool),
    FirstWord(View),
    HasItems(View),
    NoOverflow,
}
