//! One frame of the simulation, which is one submission.

use gexec::Result;
use gexec::expand::Origin;
use gexec::prelude::*;
use gexec::runs::KeyRange;
use gexec::sort::Sort;

use crate::world::{Emitter, Particle, Scene, World};

const GRID: &str = include_str!("grid.wgsl");
const RANDOM: &str = include_str!("random.wgsl");

#[derive(Clone, Copy, GLayout)]
struct Emit {
    #[gexec(flatten)]
    scene: Scene,
    births: GBuffer<Origin>,
}

#[derive(Clone, Copy, GLayout)]
struct Interact {
    world: GUniform<World>,
    particles: GBuffer<Particle>,
    cells: GBuffer<KeyRange>,
    moved: GBuffer<Particle>,
}

/// Moves a scene on by a frame, and leaves its particles nearest first.
pub(crate) fn frame(world: &World, emitters: &[Emitter]) -> Result<GExecution<(), Scene>> {
    let emit = GProgram::<(), Emit>::builder("emit")
        .over(|_, l| l.births)
        .helpers(RANDOM)
        .each(include_str!("emit.wgsl"))?;
    let interact = GProgram::<(), Interact>::builder("interact")
        .over(|_, l| l.particles)
        .helpers(GRID)
        .each(include_str!("interact.wgsl"))?;
    let cell_count = world.cells_a_side.pow(3);
    let most_births = emitters.iter().map(|emitter| 2 * emitter.rate as usize).sum();
    let by_cell = Sort::new().key_bits(cell_count.ilog2() + 1);

    Ok(GExecution::build(move |graph, _, scene: Scene| {
        // Each emitter draws its number of new particles, and each of those gets an invocation.
        let due = "around(x.rate, hash(hash(world.frame) + i))";
        let due = graph.map(scene.emitters, scene.expression(due, RANDOM))?;
        let births = graph.add(expand(most_births), due)?;
        graph.add(&emit, Emit { scene, births })?;

        let alive = graph.add(compact("x.frames_left > 0u"), scene.particles)?;

        // Sorted by cell, the particles of each cell are one range.
        let keys = graph.map(alive, scene.expression("key_of(x.position, world)", GRID))?;
        let (keys, particles) = graph.add(by_cell.pairs(), (keys, alive))?;
        let cells = graph.add(runs::ranges(cell_count as usize), keys)?;

        let moved = graph.uninit(particles)?;
        graph.add(&interact, Interact { world: scene.world, particles, cells, moved })?;

        let depth = scene.expression("dot(x.position, world.forward)", "");
        graph.add(Sort::new().records_into::<f32, _>(depth), (moved, scene.particles))?;
        Ok(scene)
    }))
}
