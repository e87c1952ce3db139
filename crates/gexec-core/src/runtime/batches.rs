//! One run that is submitted in several command buffers, so that the host can stop recording a loop
//! when it has ended. The blocking, async and sliced forms differ only in how they wait.

use std::collections::VecDeque;
use std::sync::Arc;

use super::open_loops::Probe;
use super::runner::Runner;
use super::unfinished::Unfinished;
use super::walk::{Pause, Walk};
use super::{Report, Run, encode};
use crate::base::error::{Error, Result};
use crate::device::taint::{Recording, Submitter};
use crate::device::{Gpu, Passes, Readback, Signal};
use crate::ir::Numbers;
use crate::region::GBufferRegion;

/// The GPU works on one batch while the host hears of the one before it, and records the next.
const MOST_IN_FLIGHT: usize = 2;
/// The dispatches in a batch. Up to two batches are recorded in vain after a loop's end, and each
/// batch costs a submission. So they grow with the work that is done, which keeps both costs a
/// small part of it.
const SMALLEST_BATCH: usize = 128;
const LARGEST_BATCH: usize = 1024;
const BATCHES_IN_WORK_DONE: usize = 32;

/// A batch that is not the last, from when it is submitted until its probes have been read.
struct InFlight {
    probes: Vec<Probe>,
    /// The flag of each probe.
    flags: Readback<Vec<u32>>,
}

pub(super) struct Batches {
    /// The plan's [generation](Runner::generation) while this run has it to itself.
    generation: u64,
    /// The region's epoch when the run's memory was last found in place.
    epoch: u64,
    numbers: Arc<Numbers>,
    walk: Walk,
    in_flight: VecDeque<InFlight>,
    /// `None` until a batch has been submitted that is not the last.
    unfinished: Option<Unfinished>,
    /// It is there once the last batch has been submitted.
    run: Option<Run>,
}

impl Batches {
    /// Submits the first batch of a run.
    pub(super) fn start(
        runner: &mut Runner,
        region: &mut GBufferRegion,
        pause: Pause,
    ) -> Result<Self> {
        runner.check_region(region)?;
        runner.catch_up_for(region, Submitter::Gexec)?;
        let gpu = region.gpu().clone();
        let mut encoder = gpu.encoder("gexec batch");
        runner.record_start(region, &mut Recording::own(&mut encoder))?;
        let mut this = Self {
            generation: runner.generation(),
            epoch: 0,
            numbers: runner.numbers().clone(),
            walk: Walk::following_loops(runner.compiled()),
            in_flight: VecDeque::new(),
            unfinished: None,
            run: None,
        };
        let first_batch = this.submit(runner, &gpu, encoder, pause)?;
        runner.mark_uploaded();
        runner.note_run(region, &first_batch)?;
        this.epoch = region.epoch();
        Ok(this)
    }

    /// Runs a plan to its end, and blocks meanwhile.
    pub(super) fn run_blocking(runner: &mut Runner, region: &mut GBufferRegion) -> Result<Report> {
        if cfg!(target_family = "wasm") {
            let problem = "a browser cannot block; use `run_to_end_async` or `run_in_slices`";
            return Err(Error::invalid("`run_to_end`", problem));
        }
        let mut this = Self::start(runner, region, Pause::InLoopAfter(SMALLEST_BATCH))?;
        loop {
            if let Some(run) = this.run.take() {
                return run.wait();
            }
            if let Some(InFlight { probes, flags }) = this.oldest_if_full()? {
                this.note_flags(&probes, &flags.wait()?);
            }
            this.submit_next(runner, region, this.next_pause())?;
        }
    }

    /// Runs a plan to its end, and yields meanwhile.
    pub(super) async fn run_async(
        runner: &mut Runner,
        region: &mut GBufferRegion,
    ) -> Result<Report> {
        let mut this = Self::start(runner, region, Pause::InLoopAfter(SMALLEST_BATCH))?;
        loop {
            if let Some(run) = this.run.take() {
                return run.await;
            }
            if let Some(InFlight { probes, flags }) = this.oldest_if_full()? {
                this.note_flags(&probes, &flags.await?);
            }
            this.submit_next(runner, region, this.next_pause())?;
        }
    }

    /// Submits one more batch unless the GPU has enough, and gives the report if it is there.
    pub(super) fn advance(
        &mut self,
        runner: &Runner,
        region: &GBufferRegion,
        pause: Pause,
    ) -> Result<Option<Report>> {
        if let Some(run) = &mut self.run {
            return run.try_take();
        }
        self.read_arrived_flags()?;
        if self.in_flight.len() < MOST_IN_FLIGHT {
            self.submit_next(runner, region, pause)?;
        }
        Ok(None)
    }

    fn next_pause(&self) -> Pause {
        let dispatches = self.walk.recorded() / BATCHES_IN_WORK_DONE;
        Pause::InLoopAfter(dispatches.clamp(SMALLEST_BATCH, LARGEST_BATCH))
    }

    /// The batch to wait for before another is submitted, if there is one.
    fn oldest_if_full(&mut self) -> Result<Option<InFlight>> {
        self.read_arrived_flags()?;
        Ok((self.in_flight.len() >= MOST_IN_FLIGHT).then(|| self.in_flight.pop_front()).flatten())
    }

    fn read_arrived_flags(&mut self) -> Result<()> {
        while let Some(oldest) = self.in_flight.front_mut()
            && let Some(flags) = oldest.flags.try_take()?
        {
            let probes = std::mem::take(&mut oldest.probes);
            self.in_flight.pop_front();
            self.note_flags(&probes, &flags);
        }
        Ok(())
    }

    fn note_flags(&mut self, probes: &[Probe], flags: &[u32]) {
        let ended = probes.iter().zip(flags).filter(|&(_, &flag)| flag == 0);
        if let Some(loops) = &mut self.walk.loops {
            ended.for_each(|(&probe, _)| loops.note_end(probe));
        }
    }

    fn submit_next(&mut self, runner: &Runner, region: &GBufferRegion, pause: Pause) -> Result<()> {
        self.check_undisturbed(runner, region)?;
        let gpu = region.gpu();
        self.submit(runner, gpu, gpu.encoder("gexec batch"), pause).map(drop)
    }

    /// Fails if the plan or the region is no longer as the last batch left it.
    fn check_undisturbed(&mut self, runner: &Runner, region: &GBufferRegion) -> Result<()> {
        if runner.generation() != self.generation {
            return Err(Unfinished::error("its plan was run again or compiled again"));
        }
        if region.epoch() != self.epoch && !runner.has_its_memory(region) {
            return Err(Unfinished::error("a buffer that it uses was resized, replaced or freed"));
        }
        self.epoch = region.epoch();
        self.unfinished.as_ref().map_or(Ok(()), Unfinished::check_unwritten)
    }

    /// Records a batch into `encoder`, submits it, and gives its signal.
    fn submit(
        &mut self,
        runner: &Runner,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        pause: Pause,
    ) -> Result<Arc<Signal>> {
        let (compiled, numbers, walk) = (runner.compiled(), &self.numbers, &mut self.walk);
        walk.resume(pause);
        let passes =
            encode::passes(gpu, compiled, numbers, walk, &mut encoder, Passes::AsScheduled, None)?;
        let submit = |encoder| gpu.budget().submit(gpu, "running a plan", encoder, passes);
        let (lowered, recording) = (&compiled.lowered, &mut Recording::own(&mut encoder));
        if walk.is_finished() {
            let done = encode::signal(gpu, compiled, recording.encoder)?;
            let verdict = match self.unfinished.take() {
                Some(unfinished) => Some(unfinished.record_end(gpu, recording, &done)?),
                None => {
                    runner.taint().record(gpu, recording, &done, lowered, numbers).map(|()| None)?
                }
            };
            let run = runner.report(gpu, done.clone()).subject_to(verdict);
            self.run = Some(run.submitted(submit(encoder)?));
            return Ok(done);
        }
        let probes = Vec::from_iter(walk.loops.iter().flat_map(|loops| loops.probes()));
        let done = encode::probe(gpu, compiled, &probes, recording.encoder)?;
        let new = || runner.taint().unfinished(lowered, numbers);
        self.unfinished.get_or_insert_with(new).record_batch(gpu, recording, &done)?;
        let signal = done.clone();
        let flags = Readback::new(gpu, vec![done.clone()], move || Ok(signal.words()?.to_vec()));
        self.in_flight.push_back(InFlight { probes, flags: flags.submitted(submit(encoder)?) });
        Ok(done)
    }
}
