//! A plan without its types: keeps it fit for its region, and runs it.

mod adjust;
mod inspect;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::bind::Bindings;
use super::budget::Passes;
use super::compiled::Compiled;
use super::exports::{Exports, Homes};
use super::signal::Signal;
use super::taint::Taints;
use super::{PlanStats, Readback, Report, Run, encode, progress};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::graph::{Graph, Lowered, Options};
use crate::inspect::Timer;
use crate::layout::Visitor;
use crate::region::GBufferRegion;

/// Bounds the memory of a caller that runs faster than the GPU and never waits.
const MOST_IN_FLIGHT: usize = 64;

type Lower = Box<dyn Fn(&mut Graph<'_>) -> Result<Visitor> + Send + Sync>;

pub(super) struct Runner {
    region: u64,
    /// Tells this plan's reports from others'.
    serial: u64,
    lower: Lower,
    options: Options,
    exports: Exports,
    compiled: Compiled,
    homes: Homes,
    taints: Taints,
    bindings: Bindings,
    /// The region's epoch when the bindings were made, or `None` while they are out of date.
    epoch: Option<u64>,
    /// The options have changed, or the last attempt to follow the region failed halfway.
    must_lower: bool,
    loop_limits: HashMap<String, u32>,
    /// The maximum of each loop of the graph, with `loop_limits` applied.
    loop_maxima: Vec<u32>,
    numbers: Vec<u64>,
    in_flight: VecDeque<(Arc<Signal>, Option<wgpu::SubmissionIndex>)>,
    /// A caller's encoder may be submitted at any later time.
    was_encoded: bool,
    buffers_created: u64,
}

impl Runner {
    pub(super) fn new(
        region: &mut GBufferRegion,
        lowered: Lowered,
        options: Options,
        lower: Lower,
    ) -> Result<Self> {
        region.sweep();
        let exports = Exports::new(region, &lowered);
        let compiled = Compiled::new(region.gpu(), lowered, &[])?;
        let homes = exports.publish(region, &compiled.lowered)?;
        let mut this = Self {
            region: region.id(),
            serial: crate::handle::next_serial(),
            lower,
            options,
            taints: Taints::new(&compiled, &homes, &exports),
            exports,
            buffers_created: compiled.buffers_created,
            compiled,
            homes,
            bindings: Bindings::default(),
            epoch: None,
            must_lower: false,
            loop_limits: HashMap::new(),
            loop_maxima: Vec::new(),
            numbers: Vec::new(),
            in_flight: VecDeque::new(),
            was_encoded: false,
        };
        this.apply_loop_limits();
        this.follow(region)?;
        this.exports.set_lengths(region, &this.compiled.lowered, &this.numbers)?;
        Ok(this)
    }

    pub(super) fn run(&mut self, region: &mut GBufferRegion) -> Result<Run> {
        self.check_region(region)?;
        let gpu = region.gpu().clone();
        while self.in_flight.front().is_some_and(|(signal, _)| signal.is_settled()) {
            self.in_flight.pop_front();
        }
        if self.in_flight.len() >= MOST_IN_FLIGHT
            && let Some((oldest, submission @ Some(_))) = self.in_flight.pop_front()
            && !cfg!(target_family = "wasm")
        {
            progress::wait(&gpu, submission, &oldest)?;
        }
        let mut encoder = gpu.encoder("gexec run");
        self.follow(region)?;
        let run = self.record(region, &mut encoder, Passes::AsScheduled, None)?;
        self.submit(region, encoder, self.compiled.schedule.passes.len(), run)
    }

    fn submit(
        &mut self,
        region: &GBufferRegion,
        encoder: wgpu::CommandEncoder,
        passes: usize,
        run: Arc<Signal>,
    ) -> Result<Run> {
        let gpu = region.gpu();
        let submission = gpu.budget().submit(gpu, "running a plan", encoder, passes)?;
        self.compiled.params.mark_uploaded();
        self.in_flight.push_back((run.clone(), submission.clone()));
        Ok(self.report(region, run).submitted(submission))
    }

    pub(super) fn encode(
        &mut self,
        region: &mut GBufferRegion,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Run> {
        self.check_region(region)?;
        region.gpu().check_alive()?;
        self.follow(region)?;
        let gpu = region.gpu();
        let passes = gpu.budget().add_run(gpu, encoder, self.compiled.schedule.passes.len())?;
        self.was_encoded = true;
        let run = self.record(region, encoder, passes, None)?;
        Ok(self.report(region, run))
    }

    /// Records one run. The plan must have [followed](Self::follow) the region.
    fn record(
        &mut self,
        region: &mut GBufferRegion,
        encoder: &mut wgpu::CommandEncoder,
        passes: Passes,
        timer: Option<&mut Timer>,
    ) -> Result<Arc<Signal>> {
        let (gpu, numbers) = (region.gpu(), &self.numbers);
        let Compiled { lowered, params, .. } = &mut self.compiled;
        for requirement in &lowered.status.requirements {
            let (needed, found) = (requirement.needed.of(numbers), requirement.found.of(numbers));
            if needed > found && requirement.enabled.of(numbers) != 0 {
                return Err(requirement.failure.error(&lowered.labels, needed, found));
            }
        }
        params.update(region, lowered, numbers)?;
        params.encode(gpu, encoder, !self.was_encoded)?;
        if let Some(status) = &self.compiled.status {
            encoder.clear_buffer(status, 0, None);
        }
        encode::passes(&self.compiled, &self.bindings.groups, numbers, encoder, passes, timer);
        let signal = match &self.compiled.status {
            Some(status) => gpu.staging().download_status(gpu, encoder, status)?,
            None if hides_loss(gpu) => gpu.staging().download_receipt(gpu, encoder)?,
            None => Signal::after(encoder),
        };
        self.exports.set_lengths(region, &self.compiled.lowered, numbers)?;
        self.taints.spread(region, &self.compiled.lowered, &signal)?;
        Ok(signal)
    }

    fn report(&self, region: &GBufferRegion, run: Arc<Signal>) -> Run {
        let (lowered, plan) = (self.compiled.lowered.clone(), self.serial);
        Readback::new(region.gpu(), vec![run.clone()], move || {
            let words =
                run.outcome().ok_or(Error::NotSubmitted {})?.as_ref().map_err(Error::clone)?;
            Report::new(plan, &lowered, words)
        })
    }

    fn check_region(&self, region: &GBufferRegion) -> Result<()> {
        if region.id() == self.region {
            Ok(())
        } else {
            Err(Error::ForeignHandle { what: "the plan".to_owned() })
        }
    }

    /// Catches up with the region, and works out the numbers of a run.
    fn follow(&mut self, region: &mut GBufferRegion) -> Result<()> {
        region.sweep();
        if self.epoch != Some(region.epoch()) {
            self.epoch = None;
            self.must_lower |= !self.compiled.fits(region);
        }
        if self.must_lower {
            self.lower_again(region)?;
        }
        self.compiled.lowered.values.evaluate(region, &self.loop_maxima, &mut self.numbers)?;
        if self.epoch.is_none() || !self.bindings.fit(&self.numbers) {
            self.epoch = None;
            self.bindings.bind(region, &self.compiled, &self.homes, &self.numbers)?;
            self.epoch = Some(region.epoch());
        }
        Ok(())
    }

    fn lower_again(&mut self, region: &mut GBufferRegion) -> Result<()> {
        let mut graph = Graph::new(region, &self.options);
        let result = (self.lower)(&mut graph)?;
        let compiled = Compiled::new(region.gpu(), graph.finish(result)?, &self.compiled.pool)?;
        self.homes = self.exports.publish(region, &compiled.lowered)?;
        self.taints = Taints::new(&compiled, &self.homes, &self.exports);
        self.buffers_created += compiled.buffers_created;
        self.compiled = compiled;
        self.bindings.forget();
        self.apply_loop_limits();
        (self.epoch, self.must_lower) = (None, false);
        Ok(())
    }

    pub(super) fn stats(&self) -> PlanStats {
        let (buffers_created, bind_groups_created) = (self.buffers_created, self.bindings.created);
        PlanStats { buffers_created, bind_groups_created, ..PlanStats::of(&self.compiled) }
    }
}

/// Whether the back end reports the work of a lost device as done, as Direct3D 12's fences and a
/// browser's promises do. There, only a buffer that maps shows that a run took place.
fn hides_loss(gpu: &Gpu) -> bool {
    matches!(gpu.info().backend, wgpu::Backend::Dx12 | wgpu::Backend::BrowserWebGpu)
}
