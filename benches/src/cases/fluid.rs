//! A step of the fluid solver, on hot smoke that rises round a ball with every stage at work.

use anyhow::{Result, ensure};
use gexec::prelude::*;
use gexec_fluid::{Axis, Boundary, Emitter, Fluid, Grid, Pressure, Settings, step};

use crate::Contender;

/// The Jacobi sweeps of `fluid_step`.
pub const SWEEPS: u32 = 129;

/// The scene on a cube of `side` cells, after the plume has had time to reach the ball.
pub fn plume(region: &mut GBufferRegion, side: u32) -> Result<Fluid> {
    let grid = Grid::new([side; 3], 1.0 / side as f32);
    let grid = grid.sides(Axis::Y, Boundary::NoSlip, Boundary::Outflow);
    let chimney =
        Emitter::new([0.48, 0.1, 0.5], 0.1).density(5.0).heat(5.0).velocity([0.0, 0.5, 0.0]);
    let air = Settings::new(1.5 / side as f32).viscosity(1e-5).confinement(2.0).cooling(0.5);
    let fluid = Fluid::new(region, &grid, &air.buoyancy([0.0, 1.0, 0.0]).emitter(chimney))?;
    fluid.set_obstacles(region, |[x, y, z]| (x - 0.5).hypot(y - 0.45).hypot(z - 0.5) - 0.15)?;
    let mut plan = step(Pressure::multigrid(1e-2, 3)).compile(region, &(), fluid)?;
    (0..side).try_for_each(|_| plan.run(region)?.wait().map(drop))?;
    ensure!(region.read(fluid.top_speed)?.wait()?[0] > 0.1, "the plume does not rise");
    Ok(fluid)
}

fn steps(gpu: &Gpu, cells: usize, solver: Pressure) -> Result<Vec<Contender>> {
    let mut region = GBufferRegion::new(gpu);
    let fluid = plume(&mut region, (cells as f64).cbrt().round() as u32)?;
    let mut plan = step(solver).compile(&mut region, &(), fluid)?;
    plan.run(&mut region)?.wait()?;
    Ok(vec![Contender::plan(region, plan)])
}

pub(super) fn jacobi_step(gpu: &Gpu, cells: usize) -> Result<Vec<Contender>> {
    steps(gpu, cells, Pressure::jacobi(SWEEPS))
}

pub(super) fn multigrid_step(gpu: &Gpu, cells: usize) -> Result<Vec<Contender>> {
    steps(gpu, cells, Pressure::multigrid(1e-2, 3))
}
