//! The multigrid V-cycle.
//!
//! Each level halves the one below, rounding up, and is swept on the way to the coarsest level
//! and again, with the same weights, on the way back. A parent sums its children's residuals, and
//! they all take its correction, so the cycle is symmetric, as conjugate gradients need.

use gexec::prelude::*;
use gexec::{ProgramBuilder, Result};

use super::equation::{Equation, Quads, Sweep, with_stencil};
use crate::grid::GridData;
use crate::program::{kernel_threads, over_grid};
use crate::{Boundary, Grid, wgsl};

/// The weights of each level's sweeps after its first, from fine to coarse. A weight removes the
/// ripples whose eigenvalue is its inverse, and these are spread over what the next level cannot
/// hold. On a coarse level a dispatch costs more than its work, so those get fewer.
const WEIGHTS: [&[f32]; 3] = [&[0.515, 0.7, 1.1, 3.0], &[0.55, 0.9], &[0.57]];

/// What one workgroup solves: its cells, and its longest side, which sets its iterations.
const COARSEST_CELLS: u32 = 512;
const COARSEST_SIDE: u32 = 16;

/// How strongly a coarse cell trades with the neighbours across its faces, and with outlets.
#[gexec::element]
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

impl LevelSweep {
    fn new(graph: &mut Graph<'_>, level: Level, weight: f32) -> Result<Self> {
        Ok(Self { level, relaxed: graph.uninit(level.potential)?, weight: graph.uniform(weight)? })
    }

    fn result(self) -> Level {
        Level { potential: self.relaxed, ..self.level }
    }
}

#[derive(Clone, Copy, GLayout)]
struct WithParent<L> {
    #[gexec(flatten)]
    child: L,
    parent: Level,
}

pub(super) struct Hierarchy {
    /// The coarse levels with their sizes, from fine to coarse. There is at least one.
    levels: Vec<([u32; 3], Level)>,
    dimensions: usize,
}

impl Hierarchy {
    pub(super) fn new(graph: &mut Graph<'_>, finest: Grid) -> Result<Self> {
        let mut levels = Vec::new();
        let mut size = finest.size();
        loop {
            size = size.map(|side| side.div_ceil(2));
            let grid = Grid::new(size, 1.0).all_sides(Boundary::Periodic);
            let parent = Level {
                grid: graph.uniform(grid.data())?,
                couplings: graph.uninit(grid.cell_count())?,
                excess: graph.uninit(grid.cell_count())?,
                potential: graph.uninit(grid.cell_count())?,
            };
            levels.push((size, parent));
            let is_short = size.iter().all(|&side| side <= COARSEST_SIDE);
            if is_short && grid.cell_count() <= COARSEST_CELLS as usize {
                return Ok(Self { levels, dimensions: finest.dimensions() });
            }
        }
    }

    /// The weight of every level's first sweep, which makes a parent's blocky correction linear.
    fn first_weight(&self) -> f32 {
        0.5 * self.dimensions.max(1) as f32
    }

    /// The other weights at `depth`, which is 0 for the grid itself. Flat grids need fewer.
    fn later_weights(&self, depth: usize) -> &'static [f32] {
        WEIGHTS[(depth + usize::from(self.dimensions < 3)).min(WEIGHTS.len() - 1)]
    }

    fn handing_up<L: GLayout>(
        &self,
        program: ProgramBuilder<(), L>,
        from_quads: bool,
    ) -> ProgramBuilder<(), L> {
        let program = program.helpers(wgsl::COARSEN).constant("FROM_QUADS", from_quads);
        program.helpers(wgsl::HAND_UP).constant("FIRST_WEIGHT", self.first_weight())
    }

    /// An approximate potential for the equation's excess. The equation's own is not used.
    ///
    /// It is the body of a loop, whose first iteration works out the levels' couplings.
    pub(super) fn cycle(&self, graph: &mut Graph<'_>, equation: Equation) -> Result<Quads> {
        let (quads, program) = (equation.fluid.grid().quads(), equation.sweep_program("sweep")?);
        let (first, later) = (self.first_weight(), self.later_weights(0));
        let sweeps = |graph: &mut Graph<'_>, from: Equation, weights: &[f32]| {
            weights.iter().try_fold(from, |from, &weight| {
                let sweep = Sweep::new(graph, from, 1.0, weight)?;
                graph.add(&program, sweep).map(Sweep::result)
            })
        };

        // From zero, the first sweep only scales the excess, so the second does that too.
        let unswept = Equation { potential: equation.excess, ..equation };
        let both = Sweep::new(graph, unswept, first * equation.full_weight(), later[0])?;
        let started =
            Equation { relaxed: equation.uninit(graph)?, ..graph.add(&program, both)?.result() };
        let swept = sweeps(graph, started, &later[1..])?;
        let blocks = [quads[0], quads[1].div_ceil(2), quads[2].div_ceil(2)];
        let restrict = self.handing_up(with_stencil(over_grid("restrict", blocks, &[])), true);
        let layout = WithParent { child: swept, parent: self.levels[0].1 };
        graph.add(restrict.each(wgsl::RESTRICT_QUADS)?, layout)?;

        let parent = self.solve_level(graph, 1)?;

        let prolong = with_stencil(over_grid("prolong", quads, &[])).constant("PROLONGS", true);
        let child = Sweep::new(graph, swept, 1.0, first)?;
        graph.add(prolong.each(wgsl::SWEEP)?, WithParent { child, parent })?;
        Ok(sweeps(graph, child.result(), later)?.potential)
    }

    /// Cycles through a level that has had its first sweep, and gives it with its solution.
    fn solve_level(&self, graph: &mut Graph<'_>, depth: usize) -> Result<Level> {
        let ((size, level), group) = (self.levels[depth - 1], format!("level {depth}"));
        let Some(&(parent_size, parent)) = self.levels.get(depth) else {
            let program = GProgram::builder("coarsest").over(|_, _| 1).helpers(wgsl::GRID);
            let program = program.constant("MAX_CELLS", COARSEST_CELLS).uninit_workgroup_memory();
            let program = program.constant("THREADS", kernel_threads(graph.gpu()));
            return graph.add(program.kernel(wgsl::COARSEST)?, level);
        };
        let program = on_level("sweep", size).each(wgsl::SWEEP_LEVEL)?;
        let sweeps = |graph: &mut Graph<'_>, from: Level| {
            self.later_weights(depth).iter().try_fold(from, |from, &weight| {
                let sweep = LevelSweep::new(graph, from, weight)?;
                graph.add(&program, sweep).map(LevelSweep::result)
            })
        };
        graph.named(&group, |graph| {
            let swept = sweeps(graph, level)?;
            let restrict = self.handing_up(on_level("restrict", parent_size), false);
            graph.add(restrict.each(wgsl::RESTRICT_LEVEL)?, WithParent { child: swept, parent })?;

            let parent = self.solve_level(graph, depth + 1)?;

            let prolong = on_level("prolong", size).constant("PROLONGS", true);
            let child = LevelSweep::new(graph, swept, self.first_weight())?;
            graph.add(prolong.each(wgsl::SWEEP_LEVEL)?, WithParent { child, parent })?;
            sweeps(graph, child.result())
        })
    }
}

fn on_level<L: GLayout>(name: &str, size: [u32; 3]) -> ProgramBuilder<(), L> {
    over_grid(name, size, &[wgsl::LEVEL]).constant("PROLONGS", false)
}
