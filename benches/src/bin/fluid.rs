//! The fluid solver's step, its memory, and its two pressure solvers side by side.

use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Result, ensure};
use clap::Parser;
use gexec::Report;
use gexec::prelude::*;
use gexec_benches::cases::fluid::{SWEEPS, plume};
use gexec_benches::{Contender, Devices, is_software, medians};
use gexec_fluid::{Fluid, Pressure, stages, step};

/// The most cycles that a timed multigrid solve may take. Those that it skips cost time too.
const MAX_CYCLES: [u32; 3] = [1, 2, 4];

/// Times a step of the fluid solver and its two pressure solvers, and reports its memory.
#[derive(Parser)]
struct Arguments {
    /// Cells along each side. The default is 128, or 32 on an adapter that runs on the CPU.
    #[arg(long)]
    size: Option<u32>,
    /// Use default limits and no features, as a browser or a phone has.
    #[arg(long)]
    baseline: bool,
    /// Print where the time of a step goes, with each solver.
    #[arg(long)]
    profile: bool,
}

fn main() -> Result<()> {
    let Arguments { size, baseline, profile } = Arguments::parse();
    let gpu = Devices::open_gpu(baseline)?;
    let side = size.unwrap_or(if is_software(&gpu) { 32 } else { 128 });
    println!("{side}³ cells on {}", gpu.info().name);

    let mut region = GBufferRegion::new(&gpu);
    let fluid = plume(&mut region, side)?;
    let bench = Bench { region: Arc::new(Mutex::new(region)), fluid };
    println!("fields: {:.1} MiB", mebibytes(bench.region().allocated_bytes()));
    for solver in [Pressure::jacobi(SWEEPS), Pressure::multigrid(1e-2, 3)] {
        bench.step(solver, profile)?;
    }

    let unprojected = stages::advect().then(stages::sources()).then(stages::forces());
    bench.run(&unprojected.then(stages::confine_vorticity()).then(stages::diffuse()))?;
    let warm = bench.snapshot()?;
    bench.solvers("a step of the plume, from the last pressure", warm)?;
    let cells = fluid.grid().centres().count();
    let zero = bench.region().buffer(cells)?;
    bench.solvers("the same, from zero pressure", [warm[0], warm[1], warm[2], zero])?;
    let one = bench.region().upload(&vec![1.0; cells])?;
    bench.solvers("a uniform flow that meets the ball and the walls", [one, zero, zero, zero])
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// The velocity and the pressure that a projection starts from.
type Start = [GBuffer<f32>; 4];

fn start_of(fluid: Fluid) -> Start {
    [fluid.velocity_x, fluid.velocity_y, fluid.velocity_z, fluid.pressure]
}

struct Bench {
    region: Arc<Mutex<GBufferRegion>>,
    fluid: Fluid,
}

impl Bench {
    fn region(&self) -> MutexGuard<'_, GBufferRegion> {
        self.region.lock().expect("no run panics")
    }

    fn run<R: GLayout>(&self, stage: &GExecution<(), Fluid, R>) -> Result<(GPlan<R>, Report)> {
        let mut plan = stage.compile(&mut self.region(), &(), self.fluid)?;
        let report = plan.run(&mut self.region())?.wait()?;
        Ok((plan, report))
    }

    fn contender(&self, mut plan: GPlan<Fluid>) -> Contender {
        let region = self.region.clone();
        let run = move || Ok(plan.run(&mut region.lock().expect("no run panics")).map(drop)?);
        Contender::on(self.region().gpu(), "gexec", run)
    }

    fn snapshot(&self) -> Result<Start> {
        let mut copies = start_of(self.fluid);
        for copy in &mut copies {
            let values = self.region().read(*copy)?.wait()?;
            *copy = self.region().upload(&values)?;
        }
        Ok(copies)
    }

    fn step(&self, solver: Pressure, profile: bool) -> Result<()> {
        let (mut plan, _) = self.run(&step(solver))?;
        let stats = plan.stats();
        (0..5).try_for_each(|_| plan.run(&mut self.region())?.wait().map(drop))?;
        ensure!(plan.stats() == stats, "a step created something: {:?}", plan.stats());
        if profile {
            println!("{}", plan.profile(&mut self.region())?.wait()?);
        }
        let time = medians(&mut [self.contender(plan)])?[0];
        println!(
            "step with {solver:?}: {time:.3} ms, transients {:.1} MiB shared and {:.1} MiB unshared",
            mebibytes(stats.scratch_bytes),
            mebibytes(stats.unshared_bytes),
        );
        Ok(())
    }

    /// The length of the divergence, as a vector.
    fn divergence(&self) -> Result<f64> {
        let (plan, _) = self.run(&stages::divergence())?;
        let values = self.region().read(plan.output())?.wait()?;
        Ok(values.into_iter().map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt())
    }

    /// Times projections. Each run restores its start, whose own time is taken off. The solver's
    /// time also leaves out what both solvers share, which a projection of one sweep shows.
    fn solvers(&self, case: &str, start: Start) -> Result<()> {
        let restore = GExecution::<(), Fluid>::build(move |graph, _, fluid| {
            let mut pairs = start.into_iter().zip(start_of(fluid));
            pairs.try_for_each(|(saved, field)| graph.copy(saved, field))?;
            Ok(fluid)
        });
        let (one_sweep, _) = self.run(&restore.then(stages::project(Pressure::jacobi(1))))?;
        let mut contenders = vec![self.contender(self.run(&restore)?.0), self.contender(one_sweep)];
        let before = self.divergence()?;
        let mut rows = Vec::new();
        let mut measure = |solver: Pressure| -> Result<f64> {
            let (plan, report) = self.run(&restore.then(stages::project(solver)))?;
            let left = self.divergence()? / before;
            let cycles =
                report.loops().first().map(|each| format!(" in {} cycles", each.iterations));
            rows.push(format!("leaves {left:.2e}{}: {solver:?}", cycles.unwrap_or_default()));
            contenders.push(self.contender(plan));
            Ok(left)
        };
        let goal = measure(Pressure::jacobi(SWEEPS))?;
        for max_cycles in MAX_CYCLES {
            measure(Pressure::multigrid(goal as f32, max_cycles))?;
        }
        measure(Pressure::multigrid(1e-5, 6))?;

        let times = medians(&mut contenders)?;
        let (restoring, one_sweep, jacobi) = (times[0], times[1], times[2]);
        let shared = one_sweep - (jacobi - one_sweep) / f64::from(SWEEPS - 1);
        println!("\n{case}:\nprojection     solver  of Jacobi");
        for (row, time) in rows.iter().zip(&times[2..]) {
            let (whole, solver) = (time - restoring, time - shared);
            let share = 100.0 * solver / (jacobi - shared);
            println!("{whole:7.3} ms {solver:7.3} ms {share:9.0}%  {row}");
        }
        Ok(())
    }
}
