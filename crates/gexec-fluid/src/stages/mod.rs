//! The stages of a [`step`], for applications that reorder them, leave some out, or put their own
//! programs in between. Each works in place, and can run alone.

mod advection;
mod forces;
mod viscosity;

pub use advection::{advect, advect_field, advect_velocity};
pub use forces::{confine_vorticity, forces, sources};
use gexec::prelude::*;
pub use viscosity::diffuse;

use crate::program::{kernel_threads, over_grid};
use crate::{Fluid, Pressure, pressure, wgsl};

/// A step has blown up if the fluid crosses this many cells in it: an `f32` that large cannot
/// tell where in a cell it ends.
const RUNAWAY_CELLS: f32 = (1 << 20) as f32;

/// What a program needs that writes the velocity.
pub(crate) const MOVES_FLUID: &[&str] = &[wgsl::VELOCITY, wgsl::FACES, wgsl::STORE];

/// Advances the fluid by one time step: [`boundaries`], [`advect`], [`sources`], [`forces`],
/// [`confine_vorticity`], [`diffuse`], [`project`] and [`watch`].
pub fn step(pressure: Pressure) -> GExecution<(), Fluid> {
    boundaries()
        .then(advect())
        .then(sources())
        .then(forces())
        .then(confine_vorticity())
        .then(diffuse())
        .then(project(pressure))
        .then(watch())
}

/// Gives the faces on walls and obstacles their velocity, and empties solid cells. The other
/// stages keep to that, so this is for the start and for what the application changes.
pub fn boundaries() -> GExecution<(), Fluid> {
    in_place("boundaries", &[], wgsl::BOUNDARIES)
}

/// Makes the velocity free of divergence, and leaves the pressure that does so.
pub fn project(solver: Pressure) -> GExecution<(), Fluid> {
    GExecution::build(move |graph, _, fluid| pressure::project(graph, fluid, solver))
        .named("project")
}

/// Gives the divergence of the velocity in each cell, which is zero in obstacles and in the layer
/// along an outflow side. It changes nothing.
pub fn divergence() -> GExecution<(), Fluid, GBuffer<f32>> {
    #[derive(Clone, Copy, GLayout)]
    struct Divergence {
        #[gexec(flatten)]
        fluid: Fluid,
        divergence: GBuffer<f32>,
    }

    GExecution::build(|graph, _, fluid: Fluid| {
        let program = over_grid("divergence", fluid.size(), &[wgsl::VELOCITY, wgsl::FACES]);
        let layout = Divergence { fluid, divergence: fluid.uninit(graph)? };
        Ok(graph.add(program.each(wgsl::DIVERGENCE)?, layout)?.divergence)
    })
}

/// Measures [`Fluid::top_speed`], and fails the [run](gexec::Run) if the fluid has blown up: if a
/// field is infinite or NaN, or the fluid crosses a million cells in a step.
pub fn watch() -> GExecution<(), Fluid> {
    #[derive(Clone, Copy, GLayout)]
    struct Watch {
        #[gexec(flatten)]
        fluid: Fluid,
        speed_bits: GBuffer<Atomic<u32>>,
        blown_up: GBuffer<Atomic<u32>>,
    }

    GExecution::build(|graph, _, fluid: Fluid| {
        let program = GProgram::<(), Watch>::builder("measure")
            .over(|_, l| l.fluid.grid().cell_count())
            .workgroups(1..=1024)
            .tile(2048)
            .constant("THREADS", kernel_threads(graph.gpu()))
            .constant("RUNAWAY_CELLS", RUNAWAY_CELLS)
            .kernel(wgsl::WATCH)?;
        let blown_up = graph.transient::<u32>(1)?;
        graph.clear(fluid.top_speed)?;
        let speed_bits = fluid.top_speed.cast();
        graph.add(program, Watch { fluid, speed_bits, blown_up: blown_up.atomic() })?;
        graph.ensure(
            !Flag::from(blown_up),
            "the fluid has blown up: a field is infinite or NaN, or far too fast; start again \
             with a shorter time step or weaker forces",
        )?;
        Ok(fluid)
    })
    .named("watch")
}

/// A stage of one program that runs for each cell.
fn in_place(
    name: &'static str,
    helpers: &'static [&'static str],
    body: &'static str,
) -> GExecution<(), Fluid> {
    GExecution::build(move |graph, _, fluid: Fluid| {
        let program = over_grid(name, fluid.size(), &[MOVES_FLUID, helpers].concat());
        graph.add(program.each(body)?, fluid)
    })
}
