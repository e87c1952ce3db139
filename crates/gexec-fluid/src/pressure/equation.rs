//! The pressure equation on the grid itself. `quads.wgsl` describes how it is held.

use gexec::prelude::*;
use gexec::{ProgramBuilder, Result};

use crate::Fluid;
use crate::program::over_grid;
use crate::stages::MOVES_FLUID;
use crate::wgsl;

pub(super) type Quads = GBuffer<[f32; 4]>;

#[derive(Clone, Copy, GLayout)]
pub(super) struct Equation {
    #[gexec(flatten)]
    pub(super) fluid: Fluid,
    pub(super) links: GBuffer<u32>,
    /// The net flow into each cell, which the potential must drive out.
    pub(super) excess: Quads,
    pub(super) potential: Quads,
    /// Where a sweep puts the next potential.
    pub(super) relaxed: Quads,
    /// One item: the level of the potential that stands for zero pressure.
    pub(super) mean: GBuffer<f32>,
}

impl Equation {
    pub(super) fn assemble(graph: &mut Graph<'_>, fluid: Fluid) -> Result<Self> {
        let quads = fluid.grid().quads();
        let links = graph.uninit(quads.iter().product::<u32>() as usize)?;
        let (excess, potential, relaxed) =
            (graph.uninit(links)?, graph.uninit(links)?, graph.uninit(links)?);
        let equation = Self { fluid, links, excess, potential, relaxed, mean: graph.transient(1)? };
        let program = over_grid("assemble", quads, &[wgsl::VELOCITY, wgsl::FACES, wgsl::QUADS]);
        graph.add(program.each(wgsl::ASSEMBLE)?, equation)
    }

    /// Corrects the velocity by the potential.
    pub(super) fn apply(self, graph: &mut Graph<'_>) -> Result<()> {
        let program = over_grid("gradient", self.fluid.size(), MOVES_FLUID).helpers(wgsl::QUADS);
        graph.add(program.each(wgsl::GRADIENT)?, self).map(drop)
    }

    /// A scratch field of quads.
    pub(super) fn uninit(&self, graph: &mut Graph<'_>) -> Result<Quads> {
        graph.uninit(self.links)
    }

    /// The weight of a plain Jacobi sweep.
    pub(super) fn full_weight(&self) -> f32 {
        0.5 / self.fluid.grid().dimensions().max(1) as f32
    }

    pub(super) fn sweep_program(&self, name: &str) -> Result<GProgram<(), Sweep>> {
        with_stencil(over_grid(name, self.fluid.grid().quads(), &[])).each(wgsl::SWEEP)
    }
}

/// Gives a program, which has `grid.wgsl`, the equation's stencil.
pub(super) fn with_stencil<L: GLayout>(program: ProgramBuilder<(), L>) -> ProgramBuilder<(), L> {
    program.helpers(wgsl::QUADS).helpers(wgsl::STENCIL).constant("PROLONGS", false)
}

#[derive(Clone, Copy, GLayout)]
pub(super) struct Sweep {
    #[gexec(flatten)]
    equation: Equation,
    sweep: GUniform<SweepWeights>,
}

#[gexec::element]
struct SweepWeights {
    scale: f32,
    weight: f32,
}

impl Sweep {
    /// `weight` times a plain sweep, from the equation's potential times `scale`.
    pub(super) fn new(
        graph: &mut Graph<'_>,
        equation: Equation,
        scale: f32,
        weight: f32,
    ) -> Result<Self> {
        let sweep =
            graph.uniform(SweepWeights { scale, weight: weight * equation.full_weight() })?;
        Ok(Self { equation, sweep })
    }

    /// The equation after the sweep.
    pub(super) fn result(self) -> Equation {
        let Equation { potential, relaxed, .. } = self.equation;
        Equation { potential: relaxed, relaxed: potential, ..self.equation }
    }
}
