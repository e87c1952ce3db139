//! Leaves an event in the ledger for each run that may change what is tainted.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::exports::StoreHandles;
use super::replay::{self, Lasting, RunInfo};
use crate::base::error::Result;
use crate::base::next_serial;
use crate::codegen::Lowered;
use crate::device::taint::{Recording, Submitter};
use crate::device::{Gpu, Signal};
use crate::front::graph::Signature;
use crate::ir::Numbers;
use crate::region::GBufferRegion;

pub(super) struct RunTaint {
    /// It is the same for all plans that use the same handles, so compiling an execution again and
    /// running it counts as running its nodes again.
    plan: u64,
    /// The stores that outlive a run.
    lasting: Arc<[Lasting]>,
    /// It is set when the plan is next grown.
    grown_at: Arc<OnceLock<u64>>,
}

impl RunTaint {
    pub(super) fn new(signature: &Signature) -> Self {
        let mut hasher = DefaultHasher::new();
        signature.handles().for_each(|id| id.hash(&mut hasher));
        Self { plan: hasher.finish(), lasting: Arc::default(), grown_at: Arc::default() }
    }

    pub(super) fn note_growth(&mut self) {
        std::mem::take(&mut self.grown_at).get_or_init(next_serial);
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
        let may_matter = |lasting: &Lasting| {
            can_fault
                || recording.submitter == Submitter::Application
                || lasting.taint.may_have_marks()
        };
        if !self.lasting.iter().any(may_matter) {
            return Ok(());
        }
        let changed = self
            .lasting
            .iter()
            .filter(|lasting| lowered.may_taint[lowered.ir.stores[lasting.store].resource]);
        let pending = Vec::from_iter(changed.map(|lasting| lasting.taint.expect_marks()));
        let info =
            RunInfo { plan: self.plan, serial: next_serial(), grown_at: self.grown_at.clone() };
        let (lowered, numbers, lasting) = (lowered.clone(), numbers.clone(), self.lasting.clone());
        gpu.ledger().record(gpu, recording, run.clone(), move |status| {
            if let Ok(status) = status {
                replay::replay(&lowered, &numbers, status, &lasting, &info);
            }
            drop(pending);
        })
    }
}
