//! The buffers and plans that chunks take in turn.
//!
//! Chunk `n` uses slot `n % SLOTS`. Its plan reads a copy of that slot's state, and writes the state
//! of the next slot. Fewer than `SLOTS` chunks are under way, so the state before the oldest of them
//! is always intact, and any of them can run again.

use super::columns::{self, Chunk, Columns};
use crate::base::error::Result;
use crate::device::{Gpu, Readback};
use crate::front::execution::GExecution;
use crate::region::GBufferRegion;
use crate::runtime::{GPlan, Report};

/// One chunk can be uploaded while another is computed and a third is read back.
pub(super) const MOST_UNDER_WAY: usize = 3;
const SLOTS: usize = MOST_UNDER_WAY + 1;

/// From a chunk and the state before it, to its result and the state after it.
pub(super) type Step<L, R, S> = GExecution<(), (L, S), (R, S)>;

/// The report of a chunk's run, and the length of each buffer of its result.
pub(super) type Outcome = (Report, Vec<usize>);

struct Slot<L, R, S> {
    input: L,
    state: S,
    /// It is compiled for the first chunk that comes here.
    plan: Option<GPlan<R>>,
}

pub(super) struct Ring<L, R, S> {
    region: GBufferRegion,
    /// The step, on a chunk, the state before it, and the buffers for the state after it.
    execution: GExecution<(), (L, S, S), R>,
    slots: Vec<Slot<L, R, S>>,
    /// A chunk was refused, and may have left capacities with which no other can run.
    was_refused: bool,
}

fn slot_of(chunk: u64) -> usize {
    (chunk % SLOTS as u64) as usize
}

/// Replaces `buffers` by ones with no room.
fn renew<L: Columns>(region: &mut GBufferRegion, buffers: &mut L, is_counted: bool) -> Result<()> {
    let old = std::mem::replace(buffers, L::empty(region, is_counted)?);
    region.free(&old)
}

impl<L: Columns, R: Columns, S: Columns> Ring<L, R, S> {
    pub(super) fn new(gpu: &Gpu, step: Step<L, R, S>) -> Result<Self> {
        let execution = GExecution::build(move |graph, _, (input, before, after): (L, S, S)| {
            graph.tracer.builder.ir.status.all_yield_to_overflow = true;
            let state = graph.named("load state", |graph| before.copy(graph, None))?;
            let (result, state) = graph.add(&step, (input, state))?;
            graph.named("store state", |graph| state.copy(graph, Some(&after)))?;
            Ok(result)
        });
        let mut region = GBufferRegion::new(gpu);
        let mut slots = Vec::new();
        for _ in 0..SLOTS {
            let (input, state) = (L::empty(&mut region, false)?, S::empty(&mut region, true)?);
            slots.push(Slot { input, state, plan: None });
        }
        Ok(Self { region, execution, slots, was_refused: false })
    }

    pub(super) fn allocated_bytes(&self) -> u64 {
        self.region.allocated_bytes()
    }

    /// Gives up the inputs and the plans if a chunk was refused. No chunk may be under way.
    pub(super) fn recover(&mut self) -> Result<()> {
        if std::mem::take(&mut self.was_refused) {
            for slot in &mut self.slots {
                slot.plan = None;
                renew(&mut self.region, &mut slot.input, false)?;
            }
        }
        Ok(())
    }

    /// Uploads `chunk`, which has this `number`, and runs it after the chunks before it.
    pub(super) fn submit(
        &mut self,
        number: u64,
        chunk: &impl Chunk<L>,
    ) -> Result<Readback<Outcome>> {
        self.upload_and_run(number, chunk).inspect_err(|_| self.was_refused = true)
    }

    fn upload_and_run(&mut self, number: u64, chunk: &impl Chunk<L>) -> Result<Readback<Outcome>> {
        let (own, next) = (slot_of(number), slot_of(number + 1));
        let (region, input) = (&mut self.region, self.slots[own].input.clone());
        // Slots get equal capacities, so that a short chunk does not lead to a plan that is outgrown.
        input.reserve_like(region, &self.slots[(own + SLOTS - 1) % SLOTS].input)?;
        chunk.write(region, &input)?;
        let layout = (input, self.slots[own].state.clone(), self.slots[next].state.clone());
        let plan = match &mut self.slots[own].plan {
            Some(plan) => plan,
            absent => absent.insert(self.execution.compile(region, &(), layout)?),
        };
        let (run, mut lengths) = (plan.run(region)?, Vec::new());
        plan.output().read_lengths(region, &mut lengths)?;
        Ok(run.zip(columns::all(region, lengths)))
    }

    /// Makes room for what overflowed in the run of chunk `number`.
    pub(super) fn grow(&mut self, number: u64, report: &Report) -> Result<()> {
        let plan = self.slots[slot_of(number)].plan.as_mut().expect("the chunk has run");
        plan.grow(&mut self.region, report)?;
        self.share_capacity_of_state(number + 1)
    }

    /// Reads the result of chunk `number`, whose buffers have these `lengths`.
    pub(super) fn read_result(
        &self,
        number: u64,
        lengths: Vec<usize>,
    ) -> Result<Readback<R::Vecs>> {
        let plan = self.slots[slot_of(number)].plan.as_ref().expect("the chunk has run");
        plan.output().read(&self.region, &mut lengths.into_iter())
    }

    /// Reads the state before chunk `number`.
    pub(super) fn read_state(&self, number: u64) -> Result<Readback<S::Vecs>> {
        self.slots[slot_of(number)].state.read(&self.region, &mut std::iter::empty())
    }

    /// Replaces the state before chunk `number`, and gives up the room that earlier ones needed.
    pub(super) fn write_state(&mut self, number: u64, state: &impl Chunk<S>) -> Result<()> {
        for slot in &mut self.slots {
            slot.plan = None;
            renew(&mut self.region, &mut slot.state, true)?;
        }
        state.write(&mut self.region, &self.slots[slot_of(number)].state)?;
        self.share_capacity_of_state(number)
    }

    /// Gives all slots the room of the state before chunk `number`, so that they need not overflow too.
    fn share_capacity_of_state(&mut self, number: u64) -> Result<()> {
        let largest = &self.slots[slot_of(number)].state;
        self.slots.iter().try_for_each(|slot| slot.state.reserve_like(&mut self.region, largest))
    }
}
