//! The method of every figure, the same as in `cub/bench.cuh`: the median of 7 rounds, after one to
//! warm up, of 10 runs back to back with one wait. Here an untimed run precedes each round.

use std::time::{Duration, Instant};

use anyhow::Result;
use gexec::{GBuffer, GBufferRegion, GLayout, GPlan, GProgram, Gpu, wgpu};

use crate::is_software;

const ROUNDS: usize = 7;
const RUNS: usize = 10;

type Action = Box<dyn FnMut() -> Result<()> + Send>;

/// One way to do one case, with its result already checked.
pub struct Contender {
    /// `gexec`, or the peer's name.
    pub who: String,
    prepare: Action,
    run: Action,
    wait: Action,
    runs: usize,
}

impl Contender {
    /// `run` submits one run, and `wait` blocks until all have ended.
    pub fn new(
        who: &str,
        run: impl FnMut() -> Result<()> + Send + 'static,
        wait: impl FnMut() -> Result<()> + Send + 'static,
    ) -> Self {
        Self {
            who: who.to_owned(),
            prepare: Box::new(|| Ok(())),
            run: Box::new(run),
            wait: Box::new(wait),
            runs: RUNS,
        }
    }

    /// Work that `run` submits to `gpu`.
    pub fn on(gpu: &Gpu, who: &str, run: impl FnMut() -> Result<()> + Send + 'static) -> Self {
        let gpu = gpu.clone();
        Self::new(who, run, move || {
            Ok(gpu.device().poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
        })
    }

    /// The runs of a plan.
    pub fn plan<R: GLayout>(mut region: GBufferRegion, mut plan: GPlan<R>) -> Self {
        Self::on(&region.gpu().clone(), "gexec", move || Ok(plan.run(&mut region).map(drop)?))
    }

    /// Under another name.
    #[must_use]
    pub fn called(self, who: &str) -> Self {
        Self { who: who.to_owned(), ..self }
    }

    /// One run to a round, for work that keeps the host busy throughout.
    #[must_use]
    pub fn singly(self) -> Self {
        Self { runs: 1, ..self }
    }

    /// One run to a round, after `prepare` off the clock, for work that uses up its input.
    #[must_use]
    pub fn prepared_by(self, prepare: impl FnMut() -> Result<()> + Send + 'static) -> Self {
        Self { prepare: Box::new(prepare), ..self.singly() }
    }

    /// The milliseconds of a run, over one round.
    pub fn round(&mut self) -> Result<f64> {
        (self.prepare)()?;
        // Untimed: the first run after another device's turn pays for the GPU's context switch.
        (self.run)()?;
        (self.prepare)()?;
        (self.wait)()?;
        let start = Instant::now();
        (0..self.runs).try_for_each(|_| (self.run)())?;
        (self.wait)()?;
        Ok(start.elapsed().as_secs_f64() * 1e3 / self.runs as f64)
    }
}

/// Keeps the GPU busy for a second. While the host makes and checks a case's data, an H100 under
/// Vulkan falls to a sixth of its clock, and a short case never raises it. CUDA holds it up.
pub fn raise_clock(gpu: &Gpu) -> Result<()> {
    if is_software(gpu) {
        return Ok(());
    }
    let body = "var x = i; for (var k = 0u; k < 256u; k++) { x = x * x + k; } data[i] = x;";
    let busy = GProgram::<(), GBuffer<u32>>::each("busy", |data| *data, body)?;
    let mut region = GBufferRegion::new(gpu);
    let data = region.buffer(1 << 23)?;
    let mut plan = busy.compile(&mut region, &(), data)?;
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(1) {
        plan.run(&mut region)?;
    }
    Ok(plan.run(&mut region)?.wait().map(drop)?)
}

/// The milliseconds of a run of each contender. They take turns, so that drift hits all alike.
pub fn medians(contenders: &mut [Contender]) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..=ROUNDS {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.push(contender.round()?);
        }
    }
    let median = |mut times: Vec<f64>| {
        times[1..].sort_by(f64::total_cmp);
        times[1 + ROUNDS / 2]
    };
    Ok(times.into_iter().map(median).collect())
}
