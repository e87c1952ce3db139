//! Viscous diffusion.

use gexec::prelude::*;

use crate::Fluid;
use crate::program::over_grid;
use crate::wgsl;

#[derive(Clone, Copy, GLayout)]
struct Stage {
    #[gexec(flatten)]
    fluid: Fluid,
    other_x: GBuffer<f32>,
    other_y: GBuffer<f32>,
    other_z: GBuffer<f32>,
    /// Counted from 1.
    stage: GUniform<u32>,
}

/// Diffuses the velocity by the [viscosity](crate::Settings::viscosity).
///
/// It records as many passes as the settings need to be stable: none for an inviscid fluid, two
/// for a thin one, and up to 32.
pub fn diffuse() -> GExecution<(), Fluid> {
    GExecution::build(|graph, _, fluid: Fluid| {
        let helpers = [wgsl::VELOCITY, wgsl::FACES, wgsl::LAPLACIAN];
        let program = over_grid("stage", fluid.size(), &helpers).each(wgsl::DIFFUSE)?;
        let home = fluid.velocity();
        let away = [fluid.uninit(graph)?, fluid.uninit(graph)?, fluid.uninit(graph)?];
        for (pair, switch) in (0..).zip(fluid.is_diffused) {
            graph.when(switch, (), |graph, ()| {
                for (half, from, [other_x, other_y, other_z]) in [(1, home, away), (2, away, home)]
                {
                    let (fluid, stage) =
                        (fluid.with_velocity(from), graph.uniform(2 * pair + half)?);
                    graph.add(&program, Stage { fluid, other_x, other_y, other_z, stage })?;
                }
                Ok(())
            })?;
        }
        Ok(fluid)
    })
    .named("diffuse")
}
