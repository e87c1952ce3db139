//! Solves the Poisson equation on a square grid by conjugate gradients. The GPU decides when to
//! stop, and the CPU checks the solution.

mod solver;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use gexec::prelude::*;
use gexec_examples::{exit_code, print};
use solver::{Matrix, System, solver};

const TOLERANCE: f32 = 1e-4;

/// Solves the Poisson equation on a square grid by conjugate gradients.
#[derive(Parser)]
struct Arguments {
    /// The cells along each side of the grid.
    #[arg(default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=1024))]
    side: u32,
}

/// The columns and the values in the row of `cell`: 4 for itself, and −1 for each neighbour.
fn row(side: u32, cell: u32) -> impl Iterator<Item = (u32, f32)> {
    let (x, y) = (cell % side, cell / side);
    let columns = [
        (y > 0).then(|| cell - side),
        (x > 0).then(|| cell - 1),
        Some(cell),
        (x + 1 < side).then_some(cell + 1),
        (y + 1 < side).then_some(cell + side),
    ];
    columns.into_iter().flatten().map(move |at| (at, if at == cell { 4.0 } else { -1.0 }))
}

fn upload_matrix(region: &mut GBufferRegion, side: u32) -> Result<Matrix> {
    let (mut values, mut columns, mut offsets) = (Vec::new(), Vec::new(), vec![0]);
    for cell in 0..side * side {
        for (column, value) in row(side, cell) {
            columns.push(column);
            values.push(value);
        }
        offsets.push(values.len() as u32);
    }
    Ok(Matrix {
        values: region.upload(&values)?,
        columns: region.upload(&columns)?,
        offsets: region.upload(&offsets)?,
    })
}

/// The solution for the right-hand side `b`, and the iterations that it took.
fn solve(gpu: &Gpu, side: u32, b: &[f32]) -> Result<(Vec<f32>, u32)> {
    let mut region = GBufferRegion::new(gpu);
    let a = upload_matrix(&mut region, side)?;
    let system = System { a, b: region.upload(b)?, tolerance: region.uniform(TOLERANCE)? };
    // The iterations that this matrix needs grow with the side of the grid.
    let mut plan = solver(4 * side)?.compile(&mut region, &(), system)?;
    let report = plan.run_to_end(&mut region)?;
    let iterations = report.loops()[0].iterations;
    ensure!(report.finished(), "the solver has not converged after {iterations} iterations");
    Ok((region.read(plan.output())?.wait()?, iterations))
}

/// The norm of `b - Ax`, as a share of that of `b`.
fn residual(side: u32, b: &[f32], x: &[f32]) -> f64 {
    let (mut residual, mut norm) = (0.0, 0.0);
    for (cell, &b) in (0..).zip(b) {
        let term = |(column, value): (u32, f32)| f64::from(value) * f64::from(x[column as usize]);
        residual += (f64::from(b) - row(side, cell).map(term).sum::<f64>()).powi(2);
        norm += f64::from(b).powi(2);
    }
    (residual / norm).sqrt()
}

fn random_sources(side: u32) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..side * side).map(|_| rng.f32() - 0.5).collect()
}

fn run() -> Result<()> {
    let Arguments { side } = Arguments::parse();
    let (gpu, b) = (Gpu::request().block_on()?, random_sources(side));
    let (x, iterations) = solve(&gpu, side, &b)?;
    let residual = residual(side, &b, &x);
    // In `f32`, the true residual drifts above the one that the solver tracks as the grid grows.
    ensure!(residual < 20.0 * f64::from(TOLERANCE), "the residual is still {residual:.1e}");
    print(|out| {
        writeln!(out, "adapter: {} ({})", gpu.info().name, gpu.info().backend)?;
        writeln!(out, "solved for {} unknowns in {iterations} iterations", b.len())?;
        writeln!(out, "the CPU finds a relative residual of {residual:.1e}")
    })
}

fn main() -> ExitCode {
    exit_code(run())
}

#[test]
fn the_solution_satisfies_the_equation() -> Result<()> {
    let gpu = Gpu::request().block_on()?;
    for side in [1, 2, 20] {
        let b = random_sources(side);
        let (x, _) = solve(&gpu, side, &b)?;
        assert!(residual(side, &b, &x) < 2.0 * f64::from(TOLERANCE), "a side of {side}");
    }
    assert_eq!(solve(&gpu, 2, &[2.0; 4])?, (vec![1.0; 4], 1));
    assert_eq!(solve(&gpu, 2, &[0.0; 4])?, (vec![0.0; 4], 0));
    Ok(())
}
