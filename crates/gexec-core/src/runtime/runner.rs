//! A plan without its types. It keeps itself compiled for its region, and records runs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use super::demand::Demand;
use super::exports::Exports;
use super::limits::LoopLimits;
use super::shrink::PendingShrink;
use super::source::{PlanSource, Settings};
use super::taint::RunTaint;
use super::timer::{Measured, Timer};
use super::walk::Walk;
use super::{Compiled, PlanStats, Report, Run, encode, growth, replay};
use crate::base::error::{Error, Result};
use crate::base::next_serial;
use crate::base::sync::lock;
use crate::device::taint::{Recording, Submitter};
use crate::device::{FollowUp, Gpu, Passes, Readback, Signal, progress};
use crate::ir::{Input, Numbers};
use crate::region::{GBufferRegion, REMEMBERED_IMPORTS, Shrinking};
use crate::schedule::MOST_PASSES;

/// Bounds the memory of a caller that runs faster than the GPU and never waits.
const MOST_IN_FLIGHT: usize = 64;
/// How many compiled forms for other sizes of imports are kept.
const MOST_SPARES: usize = 3;

pub(crate) struct Runner {
    region: u64,
    /// Tells this plan's reports from others'.
    serial: u64,
    source: PlanSource,
    compiled: Compiled,
    /// The forms for other sizes of imports, each with the runs that there were when it was last used.
    spares: VecDeque<(Compiled, usize)>,
    freshness: Freshness,
    exports: Exports,
    limits: LoopLimits,
    taint: RunTaint,
    demand: Mutex<Demand>,
    /// The values of the next run.
    numbers: Arc<Numbers>,
    in_flight: VecDeque<(Arc<Signal>, Option<wgpu::SubmissionIndex>)>,
    /// A caller's encoder may be submitted at any later time.
    was_encoded: bool,
    pending_shrink: PendingShrink,
    runs: usize,
    /// Rises whenever a run begins, or the plan is compiled or bound again.
    generation: u64,
    buffers_created: u64,
    bind_groups_created: u64,
}

/// How much of the plan is known to be up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Freshness {
    /// All of it, while the region has this epoch.
    Bound(u64),
    /// The region holds the results of `compiled`, but may have changed otherwise.
    Published,
    /// `compiled` was made with other settings, or an attempt to replace it has failed halfway.
    Outdated,
}

impl Runner {
    pub(super) fn new(
        region: &mut GBufferRegion,
        source: PlanSource,
        compiled: Compiled,
    ) -> Result<Self> {
        region.sweep();
        let serial = next_serial();
        let mut this = Self {
            region: region.id(),
            serial,
            source,
            spares: VecDeque::new(),
            freshness: Freshness::Published,
            exports: Exports::new(region, &compiled.lowered.ir),
            limits: LoopLimits::default(),
            taint: RunTaint::new(serial),
            demand: Mutex::default(),
            numbers: Arc::default(),
            in_flight: VecDeque::new(),
            was_encoded: false,
            pending_shrink: PendingShrink::None,
            runs: 0,
            generation: 0,
            buffers_created: compiled.buffers_created,
            bind_groups_created: 0,
            compiled,
        };
        this.exports.publish(region, &this.compiled.lowered, Shrinking::default())?;
        this.limits.apply_to(&this.compiled.lowered.ir);
        this.catch_up(region)?;
        this.exports.set_lengths(region, &this.compiled.lowered.ir, &this.numbers, None)?;
        Ok(this)
    }

    pub(super) fn serial(&self) -> u64 {
        self.serial
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// A run in batches can go on only while this stays the same.
    pub(super) fn generation(&self) -> u64 {
        self.generation
    }

    pub(super) fn numbers(&self) -> &Arc<Numbers> {
        &self.numbers
    }

    pub(super) fn taint(&self) -> &RunTaint {
        &self.taint
    }

    /// Whether the handles of `region` still stand for the memory that the plan is bound to.
    pub(super) fn has_its_memory(&self, region: &GBufferRegion) -> bool {
        let (lowered, handles) = (&self.compiled.lowered, self.exports.store_handles());
        self.compiled.signature.fits(region) && self.taint.is_bound_to(region, lowered, handles)
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.source.settings
    }

    pub(super) fn source(&self) -> &PlanSource {
        &self.source
    }

    pub(super) fn demand(&self) -> MutexGuard<'_, Demand> {
        lock(&self.demand)
    }

    pub(super) fn stats(&self) -> PlanStats {
        let Self { buffers_created, bind_groups_created, .. } = *self;
        PlanStats { buffers_created, bind_groups_created, ..PlanStats::of(&self.compiled) }
    }

    pub(crate) fn check_region(&self, region: &GBufferRegion) -> Result<()> {
        match region.id() == self.region {
            true => Ok(()),
            false => Err(Error::ForeignHandle { what: "the plan".to_owned() }),
        }
    }

    pub(super) fn limit_loop(&mut self, name: &str, max: u32) -> Result<()> {
        self.limits.set(&self.compiled.lowered.ir, name, max)
    }

    pub(super) fn note_growth(&self) {
        self.taint.growth.note_growth();
    }

    /// Forgets what `grow` has done.
    pub(super) fn shrink(&mut self) {
        self.change_settings_for_next_run(|settings| settings.grown.clear());
        self.pending_shrink = PendingShrink::Requested;
        *self.demand() = Demand::default();
    }

    /// Compiles the plan for `region` as it is, but leaves its results as they are until the next run.
    pub(super) fn compile_ahead(&mut self, region: &GBufferRegion) -> Result<()> {
        if !self.compiled.signature.fits(region) {
            let compiled = match self.take_spare(region) {
                Some(spare) => spare,
                None => self.counted(self.source.compile(region, Some(&self.compiled))?),
            };
            self.spares.push_back((compiled, self.runs));
        }
        Ok(())
    }

    /// Compiles the plan with other settings. If that fails, the earlier ones stay.
    pub(crate) fn change_settings(
        &mut self,
        region: &mut GBufferRegion,
        change: impl FnOnce(&mut Settings),
    ) -> Result<()> {
        let earlier = self.source.settings.clone();
        self.change_settings_for_next_run(change);
        self.catch_up(region)
            .inspect_err(|_| self.change_settings_for_next_run(|settings| *settings = earlier))
    }

    pub(crate) fn change_settings_for_next_run(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.source.settings);
        self.exports.set_taps(&self.source.settings.options.taps);
        self.spares.clear();
        self.freshness = Freshness::Outdated;
    }

    /// Catches up with the region, and works out the values of a run.
    pub(crate) fn catch_up(&mut self, region: &mut GBufferRegion) -> Result<()> {
        self.catch_up_for(region, Submitter::Application)
    }

    /// The results keep their items unless gexec is about to submit the run that replaces them.
    pub(super) fn catch_up_for(
        &mut self,
        region: &mut GBufferRegion,
        submitter: Submitter,
    ) -> Result<()> {
        region.sweep();
        let drops_items = submitter == Submitter::Gexec;
        if drops_items {
            growth::grow_by_itself(self, region);
        }
        let frees_room = self.pending_shrink.is_due(drops_items);
        if frees_room {
            self.freshness = Freshness::Outdated;
        }
        if self.freshness != Freshness::Bound(region.epoch()) {
            if self.freshness == Freshness::Outdated || !self.compiled.signature.fits(region) {
                self.replace_compiled(region, Shrinking { drops_items, frees_room })?;
            }
            self.freshness = Freshness::Published;
        }
        self.numbers = Arc::new(self.compiled.lowered.ir.values.evaluate(|input| {
            Ok(match input {
                Input::Length(id) => region.buffer_slot(id)?.len(),
                Input::UniformWord(id, word) => {
                    bytemuck::pod_read_unaligned::<u32>(&region.uniform_bytes(id)?[4 * word..][..4])
                        .into()
                }
                Input::LoopLimit(id) => self.limits.of(id).into(),
            })
        })?);
        if self.freshness == Freshness::Published || !self.compiled.bindings.fit(&self.numbers) {
            self.freshness = Freshness::Published;
            self.generation += 1;
            self.bind_groups_created +=
                self.compiled.bind(region, self.exports.store_handles(), &self.numbers)?;
            self.taint.bind(region, &self.compiled.lowered, self.exports.store_handles())?;
            self.freshness = Freshness::Bound(region.epoch());
        }
        Ok(())
    }

    fn take_spare(&mut self, region: &GBufferRegion) -> Option<Compiled> {
        self.spares.retain(|(spare, _)| spare.signature.may_fit_again(region));
        let spare = self.spares.iter().position(|(spare, _)| spare.signature.fits(region));
        self.spares.remove(spare?).map(|(spare, _)| spare)
    }

    /// Adds the buffers of a new form to the statistics.
    fn counted(&mut self, compiled: Compiled) -> Compiled {
        self.buffers_created += compiled.buffers_created;
        compiled
    }

    fn replace_compiled(&mut self, region: &mut GBufferRegion, shrinking: Shrinking) -> Result<()> {
        let mut compiled = match self.take_spare(region) {
            Some(spare) => spare,
            None => {
                // Scratch that is reused may have room to spare, which shrinking is meant to free.
                let earlier = (!shrinking.frees_room).then_some(&self.compiled);
                self.counted(self.source.compile_within_limits(region, earlier)?)
            }
        };
        compiled.params.forget_upload();
        if !self.compiled.signature.fits(region) {
            self.demand().forget_refusals();
        }
        let may_come_back =
            self.freshness != Freshness::Outdated && self.compiled.signature.may_fit_again(region);
        self.freshness = Freshness::Outdated;
        self.exports.publish(region, &compiled.lowered, shrinking)?;
        if shrinking.frees_room {
            self.pending_shrink = PendingShrink::None;
        }
        self.limits.apply_to(&compiled.lowered.ir);
        self.generation += 1;
        let earlier = std::mem::replace(&mut self.compiled, compiled);
        if may_come_back {
            self.spares.push_back((earlier, self.runs));
        }
        self.spares.drain(..self.spares.len().saturating_sub(MOST_SPARES));
        Ok(())
    }

    pub(super) fn run(&mut self, region: &mut GBufferRegion) -> Result<Run> {
        self.check_region(region)?;
        let gpu = region.gpu().clone();
        self.wait_if_far_ahead(&gpu)?;
        self.catch_up_for(region, Submitter::Gexec)?;
        let mut encoder = gpu.encoder("gexec run");
        let run =
            self.record(region, &mut Recording::own(&mut encoder), Passes::AsScheduled, None)?;
        self.submit(&gpu, encoder, self.compiled.passes.all(), run)
    }

    pub(super) fn encode(
        &mut self,
        region: &mut GBufferRegion,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Run> {
        self.check_region(region)?;
        region.gpu().check_alive()?;
        growth::grow_by_itself(self, region);
        self.catch_up(region)?;
        let gpu = region.gpu().clone();
        let counts = self.compiled.passes;
        let passes = gpu.budget().add_run(&gpu, encoder, [counts.all(), counts.when_merged()])?;
        let run = self.record(region, &mut Recording::of_application(encoder), passes, None)?;
        Ok(self.report(&gpu, run))
    }

    /// Submits one run with timestamps round its dispatches.
    pub(crate) fn run_timed(
        &mut self,
        region: &mut GBufferRegion,
    ) -> Result<Readback<Vec<Measured>>> {
        self.check_region(region)?;
        growth::grow_by_itself(self, region);
        self.catch_up(region)?;
        let mut timer = Timer::new(region, &self.compiled, &self.numbers)?;
        let gpu = &region.gpu().clone();
        // On Metal, timestamps can resolve to zero unless the work that wrote them has finished.
        let mut resolving = gpu.encoder("gexec timestamps");
        let stamps = timer.download(gpu, &mut resolving)?;

        let mut encoder = gpu.encoder("gexec profile");
        let recording = &mut Recording::own(&mut encoder);
        let signal = self.record(region, recording, Passes::AsScheduled, Some(&mut timer))?;
        for full in timer.take_full_encoders() {
            gpu.budget().submit(gpu, "profiling a plan", full, MOST_PASSES)?;
        }
        let run = self.submit(gpu, encoder, timer.passes_in_encoder(), signal.clone())?;
        let follow_up = FollowUp::new(signal.clone(), resolving, stamps.signals());
        let (lowered, numbers) = (self.compiled.lowered.clone(), self.numbers.clone());
        Ok(run.followed_by(follow_up, move || {
            timer.finish(&stamps, &replay::in_ended_loops(&lowered, &numbers, signal.words()?))
        }))
    }

    fn wait_if_far_ahead(&mut self, gpu: &Gpu) -> Result<()> {
        while self.in_flight.front().is_some_and(|(signal, _)| signal.is_settled()) {
            self.in_flight.pop_front();
        }
        if self.in_flight.len() >= MOST_IN_FLIGHT
            && let Some((oldest, submission @ Some(_))) = self.in_flight.pop_front()
            && !cfg!(target_family = "wasm")
        {
            progress::wait(gpu, submission, &oldest)?;
        }
        Ok(())
    }

    /// Records one run. The plan must have [caught up](Self::catch_up) with the region.
    fn record(
        &mut self,
        region: &mut GBufferRegion,
        recording: &mut Recording<'_>,
        passes: Passes,
        timer: Option<&mut Timer>,
    ) -> Result<Arc<Signal>> {
        self.record_start(region, recording)?;
        let (gpu, numbers, walk) = (region.gpu(), &self.numbers, &mut Walk::default());
        let encoded =
            encode::passes(gpu, &self.compiled, numbers, walk, recording.encoder, passes, timer);
        if let Err(error) = encoded {
            // The application may still submit the part of the run that its encoder holds.
            if recording.submitter == Submitter::Application {
                self.taint.record_part(gpu, recording, &self.compiled.lowered, numbers, &error)?;
            }
            return Err(error);
        }
        let run = encode::signal(gpu, &self.compiled, recording.encoder)?;
        self.taint.record(gpu, recording, &run, &self.compiled.lowered, numbers)?;
        self.note_run(region, &run)?;
        Ok(run)
    }

    /// Records what comes before the dispatches of a run.
    pub(super) fn record_start(
        &mut self,
        region: &GBufferRegion,
        recording: &mut Recording<'_>,
    ) -> Result<()> {
        let (numbers, lowered) = (&self.numbers, &self.compiled.lowered);
        lowered.ir.status.check_requirements(numbers, &lowered.ir.labels)?;
        self.generation += 1;
        self.was_encoded |= recording.submitter == Submitter::Application;
        self.compiled.params.update(region, lowered, numbers)?;
        self.compiled.params.encode(region.gpu(), recording.encoder, !self.was_encoded)?;
        encode::prepare_status(region, &self.compiled, recording.encoder)
    }

    /// Gives the results the lengths of a run that has been recorded, whose signal is `run`.
    pub(super) fn note_run(&mut self, region: &mut GBufferRegion, run: &Arc<Signal>) -> Result<()> {
        self.exports.set_lengths(region, &self.compiled.lowered.ir, &self.numbers, Some(run))?;
        self.pending_shrink.note_run(run);
        self.runs += 1;
        self.spares.retain(|&(_, last_used)| self.runs - last_used <= REMEMBERED_IMPORTS);
        Ok(())
    }

    /// Notes that the start of the last run has been submitted.
    pub(super) fn mark_uploaded(&mut self) {
        self.compiled.params.mark_uploaded();
    }

    fn submit(
        &mut self,
        gpu: &Gpu,
        encoder: wgpu::CommandEncoder,
        passes: usize,
        run: Arc<Signal>,
    ) -> Result<Run> {
        let submission = gpu.budget().submit(gpu, "running a plan", encoder, passes)?;
        self.mark_uploaded();
        self.in_flight.push_back((run.clone(), submission.clone()));
        Ok(self.report(gpu, run).submitted(submission))
    }

    /// The report of the run whose last signal is `run`. The plan takes note of it too.
    pub(super) fn report(&self, gpu: &Gpu, run: Arc<Signal>) -> Run {
        self.demand().watch(&run, &self.compiled.lowered);
        let (lowered, plan) = (self.compiled.lowered.clone(), self.serial);
        Readback::new(gpu, vec![run.clone()], move || Report::new(plan, &lowered.ir, run.words()?))
    }
}
