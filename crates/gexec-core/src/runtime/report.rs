//! What a run tells the host.

use crate::base::error::{Error, Result};
use crate::device::Readback;
use crate::ir::{EntryCounter, Failure, Fault, FaultId, Growth, Ir};

/// A run on its way. It delivers the run's [`Report`], or an error if the GPU found a buffer too
/// short or a dispatch too large. It can be dropped: reading tainted data is an error by itself.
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
    pub(super) fn new(plan: u64, ir: &Ir, words: &[u32]) -> Result<Self> {
        let status = StatusWords::new(ir, words);
        let overflows = status.overflows();
        let counts = |fault: &Fault| {
            let yields =
                matches!(fault, Fault::Failure(Failure::Unmet { yields_to_overflow: true, .. }));
            !(yields || ir.status.all_yield_to_overflow) || overflows.is_empty()
        };
        let mut faults = ir.status.faults.iter().filter(|(_, fault)| counts(fault));
        if let Some(error) = faults.find_map(|(id, _)| status.outcome(id)?.err()) {
            return Err(error);
        }
        let loops = ir.status.loops().map(|(id, label, _)| {
            let [iterations, was_cut_off] = status.pair(ir.status.loop_slot(id));
            LoopReport { name: ir.labels.path(label), iterations, finished: was_cut_off == 0 }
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

/// The status words of one run. A plan in which no node reports has none, and they read as zero.
#[derive(Clone, Copy)]
pub(super) struct StatusWords<'a> {
    ir: &'a Ir,
    words: &'a [u32],
}

impl<'a> StatusWords<'a> {
    pub(super) fn new(ir: &'a Ir, words: &'a [u32]) -> Self {
        Self { ir, words }
    }

    fn word(self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    fn pair(self, slot: usize) -> [u32; 2] {
        [self.word(slot), self.word(slot + 1)]
    }

    pub(super) fn has_faults(self) -> bool {
        self.word(0) != 0 || self.overflowed_on_entry().next().is_some()
    }

    pub(super) fn log_bit(self, position: usize) -> bool {
        self.word(self.ir.status.log_slot() + position / 32) >> (position % 32) & 1 != 0
    }

    /// The counters that were past their capacities before the run.
    pub(super) fn overflowed_on_entry(self) -> impl Iterator<Item = &'a EntryCounter> {
        self.ir
            .status
            .entry_counters
            .values()
            .filter(move |entry| self.overflow_on_entry(entry.fault).is_some())
    }

    /// The counter and the capacity, if the counter of `fault` was the larger before the run.
    fn overflow_on_entry(self, fault: FaultId) -> Option<[u32; 2]> {
        let (index, _, entry) = self.ir.status.entry_counters.get_full(&fault)?;
        let (count, capacity) =
            (self.word(self.ir.status.entry_slot(index)), self.ir.buffers[entry.buffer].capacity);
        (u64::from(count) > capacity).then_some([count, capacity as u32])
    }

    /// The overflows of the run. A node that writes past a capacity adds none for a buffer whose
    /// counter asks for as much.
    pub(super) fn overflows(self) -> Vec<Overflow> {
        let (mut overflows, mut by_writes) = (Vec::new(), Vec::new());
        for (id, fault) in self.ir.status.faults.iter() {
            match fault {
                Fault::Overflow { .. } => overflows.extend(self.reported(id).into_iter().flatten()),
                Fault::PastCapacity { .. } => {
                    by_writes.extend(self.reported(id).into_iter().flatten())
                }
                Fault::Failure(_) => {}
            }
        }
        for write in by_writes {
            let covers =
                |other: &Overflow| other.growth == write.growth && other.needed >= write.needed;
            if !overflows.iter().any(covers) {
                overflows.push(write);
            }
        }
        overflows
    }

    /// `None` if the run did not have `fault`, and otherwise the overflow or the failure.
    ///
    /// A length that is too short only because an overflow has cut it off counts as that overflow, so
    /// that the run has a report to grow by.
    pub(super) fn outcome(self, fault: FaultId) -> Option<Result<Overflow>> {
        let reported = self.reported(fault)?;
        if let Err(Error::TooShort { needed, found, .. }) = reported {
            let explains = |each: &Overflow| each.capacity == found && each.needed >= needed;
            return Some(self.overflows().into_iter().find(explains).map_or(reported, Ok));
        }
        Some(reported)
    }

    /// What the words of `fault` say, if they are set.
    fn reported(self, fault: FaultId) -> Option<Result<Overflow>> {
        let found_by_nodes = self.pair(self.ir.status.fault_slot(fault));
        let [needed, found] = found_by_nodes.max(self.overflow_on_entry(fault).unwrap_or_default());
        let overflow = |buffer: String, growth: &Growth| Overflow {
            buffer,
            needed: needed as usize,
            capacity: found as usize,
            growth: growth.clone(),
        };
        (needed != 0).then(|| match &self.ir.status.faults[fault] {
            Fault::Failure(failure) => {
                Err(failure.error(&self.ir.labels, needed.into(), found.into()))
            }
            Fault::Overflow { store, growth } => Ok(overflow(self.ir.name_of(*store), growth)),
            Fault::PastCapacity { buffer, growth } => Ok(overflow(buffer.to_string(), growth)),
        })
    }
}
