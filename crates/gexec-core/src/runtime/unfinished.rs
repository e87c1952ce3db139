//! The taint of a run of which only some batches have been submitted.
//!
//! Other work can come between two batches, and the last batch may never come. So from the first
//! batch on, all that the run writes is tainted, and all that it uses is watched for other writes.
//! If there were none, the last batch puts the earlier marks back and replays the run as a whole.
//! Each step is an event in the ledger, so it follows the order in which the GPU ran things.

use std::sync::{Arc, Mutex};

use super::replay::{self, Lasting, RunInfo};
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::codegen::Lowered;
use crate::device::taint::{Marks, Pending, Recording, Taint, Watch};
use crate::device::{Gpu, Signal};
use crate::ir::Numbers;

const WRITTEN: &str = "something that it uses was written, or had its taint accepted";

pub(super) struct Unfinished(Arc<Shared>);

/// What the events of all batches share.
struct Shared {
    lowered: Arc<Lowered>,
    numbers: Arc<Numbers>,
    lasting: Arc<[Lasting]>,
    /// It stands for the plan's scratch, parameters and status.
    own_memory: Taint,
    info: RunInfo,
    /// The marks of each of `lasting` before the run, once the first batch has run.
    earlier_marks: Mutex<Option<Vec<Marks>>>,
    watch: Watch,
    /// While these exist, each write to the run's memory leaves an event.
    _pending: Vec<Pending>,
}

impl Unfinished {
    pub(super) fn new(
        lowered: Arc<Lowered>,
        numbers: Arc<Numbers>,
        lasting: Arc<[Lasting]>,
        own_memory: Taint,
        info: RunInfo,
    ) -> Self {
        let _pending = lasting.iter().map(|lasting| lasting.taint.expect_marks()).collect();
        let (earlier_marks, watch) = Default::default();
        let shared =
            Shared { lowered, numbers, lasting, own_memory, info, earlier_marks, watch, _pending };
        Self(Arc::new(shared))
    }

    /// The error of a run that cannot go on, because of something that `happened` on the way.
    pub(super) fn error(happened: &str) -> Error {
        let problem = format!(
            "{happened} before its last batch; restore the state that it has changed, and start \
             it again"
        );
        Error::invalid("a run in batches", problem)
    }

    /// Fails if the GPU is known to have run another write to the run's memory.
    pub(super) fn check_unwritten(&self) -> Result<()> {
        if self.0.watch.has_seen_a_write() { Err(Self::error(WRITTEN)) } else { Ok(()) }
    }

    /// Leaves the event of a batch that is not the last, whose signal is `done`.
    pub(super) fn record_batch(
        &self,
        gpu: &Gpu,
        recording: &mut Recording<'_>,
        done: &Arc<Signal>,
    ) -> Result<()> {
        let shared = self.0.clone();
        gpu.ledger().record(gpu, recording, done.clone(), move |outcome| {
            if outcome.is_ok() {
                shared.after_batch();
            }
        })
    }

    /// Leaves the event of the last batch. Gives a signal that fails if the run was disturbed.
    pub(super) fn record_end(
        self,
        gpu: &Gpu,
        recording: &mut Recording<'_>,
        done: &Arc<Signal>,
    ) -> Result<Arc<Signal>> {
        let (verdict, trigger) = Signal::new();
        gpu.ledger().record(gpu, recording, done.clone(), move |status| {
            let outcome = status.and_then(|status| self.0.after_last_batch(status));
            drop(self);
            trigger.fire(outcome.map(|()| Vec::new()));
        })?;
        Ok(verdict)
    }
}

impl Shared {
    fn after_batch(&self) {
        // Another run in batches may be watching the same memory.
        replay::note_writes(&self.lowered, &self.lasting, Some(&self.watch));
        let mut earlier_marks = lock(&self.earlier_marks);
        let is_first = earlier_marks.is_none();
        if is_first {
            let marks = self.lasting.iter().map(|lasting| lasting.taint.marks().clone());
            *earlier_marks = Some(marks.collect());
            for lasting in self.lasting.iter() {
                lasting.taint.watch(lasting.bytes(&self.lowered.ir), &self.watch);
            }
            self.own_memory.watch(0..1, &self.watch);
        }
        // Another write may have ended the marks, and this batch has then written there again.
        if is_first || self.watch.has_seen_a_write() {
            self.taint_all_writes();
        }
    }

    fn after_last_batch(&self, status: &[u32]) -> Result<()> {
        replay::note_writes(&self.lowered, &self.lasting, Some(&self.watch));
        let earlier_marks = lock(&self.earlier_marks).take();
        let Some(earlier_marks) = earlier_marks.filter(|_| !self.watch.has_seen_a_write()) else {
            self.taint_all_writes();
            return Err(Unfinished::error(WRITTEN));
        };
        for (lasting, earlier) in self.lasting.iter().zip(&earlier_marks) {
            lasting.taint.marks().restore(earlier, &lasting.bytes(&self.lowered.ir));
        }
        replay::replay(&self.lowered, &self.numbers, status, &self.lasting, &self.info);
        Ok(())
    }

    fn taint_all_writes(&self) {
        let problem = "it has not come to its end, so what it writes is incomplete; finish it or \
                       run the plan again, take what is there with `read_truncated`, or go on \
                       with it after `accept_taint`";
        let error = Error::invalid("a run in batches", problem);
        replay::taint_all_writes(&self.lowered, &self.numbers, &self.lasting, &self.info, error);
    }
}
