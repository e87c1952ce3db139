//! Conjugate gradients on the Poisson matrix of a square grid, with the stopping test on the GPU.
//! `python/jax_cg.py` is the peer.

mod poisson;
mod solver;

use anyhow::{Result, ensure};
use gexec::Report;
use gexec::prelude::*;
use poisson::Poisson;
use solver::{Multiply, System, Vector, solver};

use crate::Contender;

const TOLERANCE: f32 = 1e-4;

/// Runs a plan, and waits for its report.
type Drive = fn(&mut GPlan<Vector>, &mut GBufferRegion) -> gexec::Result<Report>;

/// The ways to run the loop, each with the name of its contender.
const DRIVES: &[(&str, Drive)] = &[
    ("gexec", |plan, region| plan.run_to_end(region)),
    ("gexec_run", |plan, region| plan.run(region)?.wait()),
];

/// Solving in at most `MAX` iterations, with a wait after each solution.
pub(super) fn solve<const MAX: u32>(gpu: &Gpu, unknowns: usize) -> Result<Vec<Contender>> {
    let poisson = Poisson::new(unknowns.isqrt());
    let solver = solver(MAX, Multiply::ByRows)?;
    DRIVES.iter().map(|&(who, drive)| checked(gpu, &poisson, &solver, who, drive)).collect()
}

/// As [`solve`] by `run_to_end`, with the sparse product made of stock programs.
pub(super) fn solve_by_stock<const MAX: u32>(gpu: &Gpu, unknowns: usize) -> Result<Vec<Contender>> {
    let (poisson, (who, drive)) = (Poisson::new(unknowns.isqrt()), DRIVES[0]);
    Ok(vec![checked(gpu, &poisson, &solver(MAX, Multiply::ByStock)?, who, drive)?])
}

/// Describing and compiling the solver, once its pipelines exist.
pub(super) fn compile<const MAX: u32>(gpu: &Gpu, unknowns: usize) -> Result<Vec<Contender>> {
    let (poisson, (who, drive)) = (Poisson::new(unknowns.isqrt()), DRIVES[0]);
    checked(gpu, &poisson, &solver(MAX, Multiply::ByRows)?, who, drive)?;
    let mut region = GBufferRegion::new(gpu);
    let system = poisson.upload(&mut region, TOLERANCE)?;
    let compile =
        move || Ok(solver(MAX, Multiply::ByRows)?.compile(&mut region, &(), system).map(drop)?);
    Ok(vec![Contender::on(gpu, "gexec", compile).singly()])
}

fn checked(
    gpu: &Gpu,
    poisson: &Poisson,
    solver: &GExecution<(), System, Vector>,
    who: &str,
    drive: Drive,
) -> Result<Contender> {
    let mut region = GBufferRegion::new(gpu);
    let system = poisson.upload(&mut region, TOLERANCE)?;
    let mut plan = solver.compile(&mut region, &(), system)?;
    let report = drive(&mut plan, &mut region)?;
    let residual = poisson.residual(&region.read(plan.output())?.wait()?);
    let iterations = report.loops()[0].iterations;
    // In `f32`, the true residual drifts above the one that the solver tracks as the grid grows.
    ensure!(
        report.finished() && residual < 20.0 * f64::from(TOLERANCE),
        "the residual is {residual:e} after {iterations} iterations"
    );
    eprintln!("{who} takes {iterations} iterations");
    Ok(Contender::on(gpu, who, move || Ok(drive(&mut plan, &mut region).map(drop)?)).singly())
}
