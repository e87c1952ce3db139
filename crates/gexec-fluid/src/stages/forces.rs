//! What adds to the fluid and pushes it.

use gexec::prelude::*;

use super::{MOVES_FLUID, in_place};
use crate::Fluid;
use crate::program::over_grid;
use crate::wgsl;

/// Fades the smoke, cools the fluid, and applies the [emitters](crate::Emitter).
pub fn sources() -> GExecution<(), Fluid> {
    in_place("sources", &[wgsl::FALLOFF], wgsl::SOURCES)
}

/// Applies the acceleration, buoyancy, weight and wind of the [settings](crate::Settings).
pub fn forces() -> GExecution<(), Fluid> {
    in_place("forces", &[], wgsl::FORCES)
}

/// Spins up the eddies that a coarse grid smears out. It costs nothing while the
/// [confinement](crate::Settings::confinement) is zero.
pub fn confine_vorticity() -> GExecution<(), Fluid> {
    #[derive(Clone, Copy, GLayout)]
    struct Confinement {
        #[gexec(flatten)]
        fluid: Fluid,
        /// With its length in the fourth place.
        curl: GBuffer<[f32; 4]>,
        force: GBuffer<[f32; 4]>,
    }

    GExecution::build(|graph, _, fluid: Fluid| {
        let layout = Confinement { fluid, curl: fluid.uninit(graph)?, force: fluid.uninit(graph)? };
        let passes = [
            ("curl", &[wgsl::VELOCITY][..], wgsl::CURL),
            ("force", &[], wgsl::CONFINEMENT),
            ("accelerate", MOVES_FLUID, wgsl::ACCELERATE),
        ];
        for (name, helpers, body) in passes {
            graph.add(over_grid(name, fluid.size(), helpers).each(body)?, layout)?;
        }
        Ok(fluid)
    })
    .when(|fluid| fluid.is_confined)
    .named("confine_vorticity")
}
