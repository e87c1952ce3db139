//! The pressure projection and its solvers. `quads.wgsl` describes the equation that they share.

use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_shaders::fluid as wgsl;

use crate::Fluid;
use crate::program::over_grid;
use crate::stages::MOVES_FLUID;

/// How a projection solves for the pressure. Compiling checks the numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pressure(Solver);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Solver {
    Jacobi { sweeps: u32 },
}

impl Pressure {
    /// A fixed number of Jacobi sweeps. They remove small-scale divergence, and leave the rest to
    /// later steps.
    pub fn jacobi(sweeps: u32) -> Self {
        Self(Solver::Jacobi { sweeps })
    }
}

type Quads = GBuffer<[f32; 4]>;

#[derive(Clone, Copy, GLayout)]
struct Equation {
    #[gexec(flatten)]
    fluid: Fluid,
    links: GBuffer<u32>,
    /// The net flow into each cell, which the potential must drive out.
    excess: Quads,
    potential: Quads,
}

pub(crate) fn project(graph: &mut Graph<'_>, fluid: Fluid, solver: Pressure) -> Result<Fluid> {
    let quads = fluid.grid().quads();
    let count = quads.iter().product::<u32>() as usize;
    let (links, excess) = (graph.uninit(count)?, graph.uninit(count)?);
    let equation = Equation { fluid, links, excess, potential: graph.uninit(count)? };
    let helpers = [wgsl::VELOCITY, wgsl::FACES, wgsl::QUADS];
    graph.add(over_grid("assemble", quads, &helpers).each(wgsl::ASSEMBLE)?, equation)?;
    let potential = match solver.0 {
        Solver::Jacobi { sweeps } => jacobi(graph, equation, sweeps)?,
    };
    let gradient = over_grid("gradient", fluid.size(), MOVES_FLUID)
        .helpers(wgsl::QUADS)
        .each(wgsl::GRADIENT)?;
    graph.add(gradient, Equation { potential, ..equation })?;
    Ok(fluid)
}

fn jacobi(graph: &mut Graph<'_>, equation: Equation, sweeps: u32) -> Result<Quads> {
    #[derive(Clone, Copy, GLayout)]
    struct Sweep {
        #[gexec(flatten)]
        equation: Equation,
        relaxed: Quads,
    }

    if sweeps == 0 {
        return Err(Error::invalid("the Jacobi solver", "it needs at least 1 sweep"));
    }
    let quads = equation.fluid.grid().quads();
    let sweep = over_grid("jacobi", quads, &[wgsl::QUADS, wgsl::STENCIL]).each(wgsl::JACOBI)?;
    let pair = (equation.potential, graph.uninit(equation.potential)?);
    // The state stays out of `repeat`, which would copy it home after an odd count.
    let (mut potential, mut relaxed) = pair;
    graph.repeat(sweeps, (), |graph, ()| {
        graph.add(&sweep, Sweep { equation: Equation { potential, ..equation }, relaxed })?;
        (potential, relaxed) = (relaxed, potential);
        Ok(())
    })?;
    Ok(potential)
}
