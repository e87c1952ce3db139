//! What a run tells the host.

use super::Readback;
use crate::error::{Error, Result};
use crate::graph::{FaultKind, Growth, Lowered};

/// A run on its way. It delivers the run's [`Report`], or an error if the GPU found a buffer too
/// short or a dispatch too large. It can be dropped: reading spoiled data is an error by itself.
pub type Run = Readback<Report>;

/// What happened in one run.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) plan: u64,
    overflows: Vec<Overflow>,
    loops: Vec<LoopReport>,
}

/// A buffer that was given more items than it has room for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overflow {
    /// Its name in the region or the layout, or else the node and field that first used it.
    pub buffer: String,
    /// The least capacity that would have held the items.
    pub needed: usize,
    /// The capacity that it had.
    pub capacity: usize,
    pub(super) growth: Growth,
}

/// How a [`repeat_until`](crate::Graph::repeat_until) went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopReport {
    /// Its groups and `loop`, such as `solve/loop`.
    pub name: String,
    /// The iterations that ran. For a loop within a loop, their sum.
    pub iterations: u32,
    /// False if it stopped at its maximum with its flag unset, at any time in the run.
    pub finished: bool,
}

impl Report {
    pub(super) fn new(plan: u64, lowered: &Lowered, words: &[u32]) -> Result<Self> {
        let mut overflows = Vec::new();
        for fault in 0..lowered.status.faults.len() {
            overflows.extend(overflow_or_error(lowered, fault, words)?);
        }
        let loops = lowered.status.loops.iter().map(|each| {
            let [iterations, was_cut_off] = slot(words, each.slot);
            LoopReport {
                name: lowered.labels.path(each.label),
                iterations,
                finished: was_cut_off == 0,
            }
        });
        Ok(Self { plan, overflows, loops: loops.collect() })
    }

    /// The buffers that overflowed. [`GPlan::grow`](crate::GPlan::grow) makes room in them.
    pub fn overflows(&self) -> &[Overflow] {
        &self.overflows
    }

    /// The plan's loops, in the order written.
    pub fn loops(&self) -> &[LoopReport] {
        &self.loops
    }

    /// Whether every loop finished.
    pub fn finished(&self) -> bool {
        self.loops.iter().all(|each| each.finished)
    }
}

impl From<Overflow> for Error {
    fn from(Overflow { buffer, needed, capacity, .. }: Overflow) -> Self {
        Self::Overflow { buffer, needed, capacity }
    }
}

/// A plan in which no node reports has no words.
fn slot(words: &[u32], slot: u32) -> [u32; 2] {
    [0, 1].map(|part| words.get(slot as usize + part).copied().unwrap_or(0))
}

/// What the status `words` say of one possible fault.
pub(super) fn overflow_or_error(
    lowered: &Lowered,
    fault: usize,
    words: &[u32],
) -> Result<Option<Overflow>> {
    let fault = &lowered.status.faults[fault];
    match (slot(words, fault.slot), &fault.kind) {
        ([0, _], _) => Ok(None),
        ([needed, found], FaultKind::Failure(failure)) => {
            Err(failure.error(&lowered.labels, needed.into(), found.into()))
        }
        ([needed, capacity], FaultKind::Overflow { store, growth }) => Ok(Some(Overflow {
            buffer: lowered.name_of(*store),
            needed: needed as usize,
            capacity: capacity as usize,
            growth: growth.clone(),
        })),
    }
}
