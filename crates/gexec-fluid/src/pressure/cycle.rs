//! The multigrid V-cycle.
//!
//! Each level halves the one below, rounding up, and is swept twice on the way to the coarsest
//! level and twice on the way back, in four dispatches. A parent sums its children's residuals,
//! and they all take its correction, so the cycle is symmetric, as conjugate gradients need.

use gexec::prelude::*;
use gexec::{ProgramBuilder, Result};
use gexec_shaders::fluid as wgsl;

use super::equation::{Equation, Quads, Sweep, with_stencil};
use crate::grid::GridData;
use crate::program::over_grid;
use crate::{Boundary, Grid};

/// The weights of the two sweeps. The first turns a parent's blocky correction into a linear one,
/// and the second damps the finest ripples, which the first has raised.
const WEIGHTS: [f32; 2] = [1.5, 0.57];

/// What one workgroup solves: its cells, and its longest side, which sets its iterations.
const COARSEST_CELLS: u32 = 512;
const COARSEST_SIDE: u32 = 16;

/// How strongly a coarse cell trades with the neighbours across its faces, and with outlets.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
struct Couplings {
    low: [f32; 3],
    leak: f32,
    high: [f32; 3],
    /// One over the sum of the rest, or zero for a dead cell.
    inverse: f32,
}

#[derive(Clone, Copy, GLayout)]
struct Level {
    grid: GUniform<GridData>,
    couplings: GBuffer<Couplings>,
    excess: GBuffer<f32>,
    potential: GBuffer<f32>,
}

#[derive(Clone, Copy, GLayout)]
struct LevelSweep {
    #[gexec(flatten)]
    level: Level,
    relaxed: GBuffer<f32>,
    weight: GUniform<f32>,
}

#[derive(Clone, Copy, GLayout)]
struct WithParent<L> {
    #[gexec(flatten)]
    child: L,
    parent: Level,
}

/// The coarse levels with their sizes, from fine to coarse. There is at least one.
pub(super) struct Hierarchy(Vec<([u32; 3], Level)>);

impl Hierarchy {
    pub(super) fn new(graph: &mut Graph<'_>, equation: Equation) -> Result<Self> {
        let mut levels: Vec<([u32; 3], Level)> = Vec::new();
        let mut size = equation.fluid.size();
        loop {
            size = size.map(|side| side.div_ceil(2));
            let grid = Grid::new(size, 1.0).all_sides(Boundary::Periodic);
            let parent = Level {
                grid: graph.uniform(grid.data())?,
                couplings: graph.uninit(grid.cell_count())?,
                excess: graph.uninit(grid.cell_count())?,
                potential: graph.uninit(grid.cell_count())?,
            };
            match levels.last() {
                None => coarsen(graph, size, true, WithParent { child: equation, parent })?,
                Some(&(_, child)) => coarsen(graph, size, false, WithParent { child, parent })?,
            }
            levels.push((size, parent));
            let is_short = size.iter().all(|&side| side <= COARSEST_SIDE);
            if is_short && grid.cell_count() <= COARSEST_CELLS as usize {
                return Ok(Self(levels));
            }
        }
    }

    /// An approximate potential for the equation's excess. The equation's own is not used.
    pub(super) fn cycle(&self, graph: &mut Graph<'_>, equation: Equation) -> Result<Quads> {
        let [first, second] = WEIGHTS.map(|weight| weight * equation.full_weight());
        let from = |potential| Equation { potential, ..equation };
        let (ping, pong) = (equation.uninit(graph)?, equation.uninit(graph)?);
        let (quads, sweep) = (equation.fluid.grid().quads(), equation.sweep_program("sweep")?);

        // From zero, the first sweep only scales the excess.
        let both = Sweep::new(graph, from(equation.excess), ping, first, second)?;
        graph.add(&sweep, both)?;
        let blocks = [quads[0], quads[1].div_ceil(2), quads[2].div_ceil(2)];
        let restrict = handing_up(with_stencil(over_grid("restrict", blocks, &[])));
        let layout = WithParent { child: from(ping), parent: self.0[0].1 };
        graph.add(restrict.each(wgsl::RESTRICT_QUADS)?, layout)?;

        let parent = self.solve_level(graph, 0)?;

        let prolong = with_stencil(over_grid("prolong", quads, &[])).constant("PROLONGS", true);
        let child = Sweep::new(graph, from(ping), pong, 1.0, first)?;
        graph.add(prolong.each(wgsl::SWEEP)?, WithParent { child, parent })?;
        let last = Sweep::new(graph, from(pong), ping, 1.0, second)?;
        graph.add(&sweep, last)?;
        Ok(ping)
    }

    /// Cycles through a level that has had its first sweep, and gives it with its solution.
    fn solve_level(&self, graph: &mut Graph<'_>, depth: usize) -> Result<Level> {
        let ((size, level), group) = (self.0[depth], format!("level {}", depth + 1));
        let Some(&(parent_size, parent)) = self.0.get(depth + 1) else {
            let program = GProgram::builder("coarsest").over(|_, _| 1).helpers(wgsl::GRID);
            let program = program.constant("MAX_CELLS", COARSEST_CELLS).uninit_workgroup_memory();
            return graph.add(program.kernel(wgsl::COARSEST)?, level);
        };
        let (first, second) = (graph.uniform(WEIGHTS[0])?, graph.uniform(WEIGHTS[1])?);
        let swept = Level { potential: graph.uninit(level.potential)?, ..level };
        let sweep = on_level("sweep", size).each(wgsl::SWEEP_LEVEL)?;
        let second_sweep = LevelSweep { level, relaxed: swept.potential, weight: second };
        graph.named(&group, |graph| {
            graph.add(&sweep, second_sweep)?;
            let restrict = handing_up(on_level("restrict", parent_size));
            graph.add(restrict.each(wgsl::RESTRICT_LEVEL)?, WithParent { child: swept, parent })?;

            let parent = self.solve_level(graph, depth + 1)?;

            let prolong = on_level("prolong", size).constant("PROLONGS", true);
            let child = LevelSweep { level: swept, relaxed: level.potential, weight: first };
            graph.add(prolong.each(wgsl::SWEEP_LEVEL)?, WithParent { child, parent })?;
            graph.add(&sweep, second_sweep)?;
            Ok(swept)
        })
    }
}

fn coarsen<L: GLayout>(
    graph: &mut Graph<'_>,
    parent_size: [u32; 3],
    from_quads: bool,
    layout: WithParent<L>,
) -> Result<()> {
    let program = over_grid("coarsen", parent_size, &[wgsl::QUADS]);
    graph.add(program.constant("FROM_QUADS", from_quads).each(wgsl::COARSEN)?, layout).map(drop)
}

fn on_level<L: GLayout>(name: &str, size: [u32; 3]) -> ProgramBuilder<(), L> {
    over_grid(name, size, &[wgsl::LEVEL]).constant("PROLONGS", false)
}

fn handing_up<L: GLayout>(program: ProgramBuilder<(), L>) -> ProgramBuilder<(), L> {
    program.helpers(wgsl::HAND_UP).constant("FIRST_WEIGHT", WEIGHTS[0])
}
