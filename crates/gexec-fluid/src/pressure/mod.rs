//! The pressure projection and its solvers.
//!
//! | Module | Job |
//! | --- | --- |
//! | `equation` | the equation on the grid itself, and Jacobi sweeps of it |
//! | `cycle` | the coarse levels, and a V-cycle through them |
//! | `multigrid` | conjugate gradients round that cycle, which keep it converging among thin walls |

mod cycle;
mod equation;
mod multigrid;

use equation::{Equation, Sweep};
use gexec::prelude::*;
use gexec::{Error, Result};

use crate::{Fluid, check};

/// How a projection solves for the pressure. Compiling checks the numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pressure(Solver);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Solver {
    Jacobi { sweeps: u32 },
    Multigrid { tolerance: f32, max_cycles: u32 },
}

impl Pressure {
    /// A fixed number of Jacobi sweeps. They remove small-scale divergence, and leave the rest to
    /// later steps.
    pub fn jacobi(sweeps: u32) -> Self {
        Self(Solver::Jacobi { sweeps })
    }

    /// Multigrid cycles until the root mean square of the divergence has fallen to `tolerance`
    /// times what it was, or as far as `f32` allows. A cycle cuts it about twentyfold.
    ///
    /// The GPU stops by itself, and the run's [report](gexec::Report::loops) gives the cycles and
    /// whether they were enough. Those that it skips are cheap but not free, so keep `max_cycles`
    /// small, or lower it with `plan.limit_loop("project", cycles)`.
    pub fn multigrid(tolerance: f32, max_cycles: u32) -> Self {
        Self(Solver::Multigrid { tolerance, max_cycles })
    }
}

pub(crate) fn project(graph: &mut Graph<'_>, fluid: Fluid, solver: Pressure) -> Result<Fluid> {
    let equation = Equation::assemble(graph, fluid)?;
    let solved = match solver.0 {
        Solver::Jacobi { sweeps: 0 } | Solver::Multigrid { max_cycles: 0, .. } => {
            return Err(Error::invalid(
                "the pressure solver",
                "it needs at least 1 sweep or cycle",
            ));
        }
        Solver::Jacobi { sweeps } => jacobi(graph, equation, sweeps)?,
        Solver::Multigrid { tolerance, max_cycles } => {
            check::not_negative("the pressure solver's tolerance", tolerance)?;
            multigrid::solve(graph, equation, tolerance, max_cycles)?
        }
    };
    solved.apply(graph)?;
    Ok(fluid)
}

fn jacobi(graph: &mut Graph<'_>, mut equation: Equation, sweeps: u32) -> Result<Equation> {
    let program = equation.sweep_program("jacobi")?;
    // The equation is not the loop's state, which an odd count would copy home.
    graph.repeat(sweeps, (), |graph, ()| {
        // Half a sweep removes the checkerboard, which whole ones only flip.
        let weight = if graph.iteration() == 0 { 0.5 } else { 1.0 };
        let sweep = Sweep::new(graph, equation, 1.0, weight)?;
        equation = graph.add(&program, sweep)?.result();
        Ok(())
    })?;
    Ok(equation)
}
