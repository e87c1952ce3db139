//! Leaves an event in the ledger for each run that may change what is tainted.

use std::sync::Arc;

use super::exports::StoreHandles;
use super::replay::{self, Lasting, RunInfo};
use super::unfinished::Unfinished;
use crate::base::error::{Error, Result};
use crate::base::next_serial;
use crate::codegen::Lowered;
use crate::device::taint::{GrowthClock, Recording, Submitter, Taint};
use crate::device::{Gpu, Signal};
use crate::ir::Numbers;
use crate::region::GBufferRegion;

pub(super) struct RunTaint {
    /// The plan's serial number.
    plan: u64,
    /// The stores that outlive a run.
    lasting: Arc<[Lasting]>,
    /// It stands for the plan's scratch, parameters and status, which never have marks.
    own_memory: Taint,
    pub(super) growth: GrowthClock,
}

impl RunTaint {
    pub(super) fn new(plan: u64) -> Self {
        let (lasting, own_memory, growth) = Default::default();
        Self { plan, lasting, own_memory, growth }
    }

    /// Finds the memory behind the stores that outlive a run.
    pub(super) fn bind(
        &mut self,
        region: &GBufferRegion,
        lowered: &Lowered,
        store_handles: &StoreHandles,
    ) -> Result<()> {
        let ir = &lowered.ir;
        let handles =
            ir.stores.ids().filter_map(|store| Some((store, store_handles.of(ir, store)?)));
        let lasting = handles.map(|(store, id)| {
            let (taint, offset) = region.taint_of(id)?;
            Ok(Lasting { store, taint: taint.clone(), offset })
        });
        self.lasting = lasting.collect::<Result<_>>()?;
        Ok(())
    }

    /// Whether those stores still have the memory that was found for them.
    pub(super) fn is_bound_to(
        &self,
        region: &GBufferRegion,
        lowered: &Lowered,
        store_handles: &StoreHandles,
    ) -> bool {
        self.lasting.iter().all(|Lasting { store, taint, offset }| {
            let now = store_handles.of(&lowered.ir, *store).and_then(|id| region.taint_of(id).ok());
            now.is_some_and(|now| now.0.is_of_same_resource(taint) && now.1 == *offset)
        })
    }

    /// The taint of a run whose first batch has just been recorded, and is not its last.
    pub(super) fn unfinished(&self, lowered: &Arc<Lowered>, numbers: &Arc<Numbers>) -> Unfinished {
        let (lasting, own_memory) = (self.lasting.clone(), self.own_memory.clone());
        Unfinished::new(lowered.clone(), numbers.clone(), lasting, own_memory, self.new_run())
    }

    fn new_run(&self) -> RunInfo {
        RunInfo { plan: self.plan, serial: next_serial(), plan_growth: self.growth.clone() }
    }

    /// Taints all that the plan writes if the encoder runs. It holds only a part of a run, which
    /// `cause` has ended.
    pub(super) fn record_part(
        &self,
        gpu: &Gpu,
        recording: &mut Recording<'_>,
        lowered: &Arc<Lowered>,
        numbers: &Arc<Numbers>,
        cause: &Error,
    ) -> Result<()> {
        let problem = format!(
            "it was submitted although encoding it failed, so what it writes is incomplete; run the \
             plan again, or go on after `accept_taint`. The failure was: {cause}"
        );
        let error = Error::invalid("a run", problem);
        let pending = Vec::from_iter(self.lasting.iter().map(|it| it.taint.expect_marks()));
        let (info, own_memory) = (self.new_run(), self.own_memory.clone());
        let (lowered, numbers, lasting) = (lowered.clone(), numbers.clone(), self.lasting.clone());
        let done = Signal::after(recording.encoder);
        gpu.ledger().record(gpu, recording, done, move |outcome| {
            if outcome.is_ok() {
                own_memory.note_write(&(0..1), None);
                replay::note_writes(&lowered, &lasting, None);
                replay::taint_all_writes(&lowered, &numbers, &lasting, &info, error);
            }
            drop(pending);
        })
    }

    /// `run` is the signal of a run that has just been recorded.
    pub(super) fn record(
        &self,
        gpu: &Gpu,
        recording: &mut Recording<'_>,
        run: &Arc<Signal>,
        lowered: &Arc<Lowered>,
        numbers: &Arc<Numbers>,
    ) -> Result<()> {
        let can_fault = lowered.status_words > 0 && lowered.ir.status.faults.len() > 0;
        // By the time that the application submits an encoder, anything may be tainted.
        let may_matter = |lasting: &Lasting| can_fault || lasting.taint.may_have_marks();
        if recording.submitter == Submitter::Gexec && !self.lasting.iter().any(may_matter) {
            return Ok(());
        }
        let changed = self
            .lasting
            .iter()
            .filter(|lasting| lowered.may_taint[lowered.ir.stores[lasting.store].resource]);
        let pending = Vec::from_iter(changed.map(|lasting| lasting.taint.expect_marks()));
        let (info, own_memory) = (self.new_run(), self.own_memory.clone());
        let (lowered, numbers, lasting) = (lowered.clone(), numbers.clone(), self.lasting.clone());
        gpu.ledger().record(gpu, recording, run.clone(), move |status| {
            if let Ok(status) = status {
                own_memory.note_write(&(0..1), None);
                replay::note_writes(&lowered, &lasting, None);
                replay::replay(&lowered, &numbers, status, &lasting, &info);
            }
            drop(pending);
        })
    }
}
