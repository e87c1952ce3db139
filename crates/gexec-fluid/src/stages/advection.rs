//! Carrying fields with the flow.

use gexec::prelude::*;
use gexec::{Error, Result, WgslType};

use crate::Fluid;
use crate::grid::CENTRED;
use crate::program::over_grid;
use crate::wgsl;

#[derive(Clone, Copy, GLayout)]
struct Advection<T: GStruct> {
    #[gexec(flatten)]
    fluid: Fluid,
    source: GBuffer<T>,
    predicted: GBuffer<T>,
    corrected: GBuffer<T>,
}

/// Carries the smoke, the temperature and the velocity itself with the flow.
///
/// The scheme is MacCormack's: second order, and limited so that it makes no new extremes at any
/// time step.
pub fn advect() -> GExecution<(), Fluid> {
    GExecution::build(|graph, _, fluid: Fluid| {
        graph.add(advect_field().named("smoke"), (fluid, fluid.smoke))?;
        graph.add(advect_field().named("temperature"), (fluid, fluid.temperature))?;
        graph.add(advect_velocity(), fluid)
    })
    .named("advect")
}

/// The part of [`advect`] that carries the velocity, for flows without smoke or heat.
pub fn advect_velocity() -> GExecution<(), Fluid> {
    GExecution::build(|graph, _, fluid: Fluid| {
        // Each component is carried by all three as they were.
        let mut moved = Vec::new();
        for (axis, name) in ["velocity_x", "velocity_y", "velocity_z"].into_iter().enumerate() {
            let component = fluid.velocity()[axis];
            if fluid.size()[axis] > 1 {
                let result = graph.named(name, |graph| advected(graph, fluid, axis, component))?;
                moved.push((result, component));
            }
        }
        moved.into_iter().try_for_each(|(result, component)| graph.copy(result, component))?;
        Ok(fluid)
    })
}

/// Carries a field of the application's own with the flow, as [`advect`] carries the smoke. It
/// has an `f32`, `[f32; 2]` or `[f32; 4]` for the centre of each cell.
pub fn advect_field<T: GStruct>() -> GExecution<(), (Fluid, GBuffer<T>)> {
    GExecution::build(|graph, _, (fluid, field): (Fluid, GBuffer<T>)| {
        let item = WgslType::of::<T>();
        let floats =
            [WgslType::of::<f32>(), WgslType::of::<[f32; 2]>(), WgslType::of::<[f32; 4]>()];
        if !floats.contains(&item) {
            let problem = format!("it carries `f32`, `[f32; 2]` or `[f32; 4]`, not `{item}`");
            return Err(Error::invalid("`advect_field`", problem));
        }
        let result = advected(graph, fluid, CENTRED, field)?;
        graph.copy(result, field)?;
        Ok((fluid, field))
    })
}

/// `source` one step later, as a transient. `field` tells where in a cell it is held.
fn advected<T: GStruct>(
    graph: &mut Graph<'_>,
    fluid: Fluid,
    field: usize,
    source: GBuffer<T>,
) -> Result<GBuffer<T>> {
    let (predicted, corrected) = (fluid.uninit(graph)?, fluid.uninit(graph)?);
    for (name, body) in [("predict", wgsl::PREDICT), ("correct", wgsl::CORRECT)] {
        let program = over_grid(name, fluid.size(), &[wgsl::VELOCITY, wgsl::TRACE])
            .alias::<T>("Item")
            .constant("FIELD", field as u32)
            .constant("LAYERS", fluid.size()[2].min(2));
        let program = match size_of::<T>() {
            4 => program.alias::<u32>("Bits"),
            8 => program.alias::<[u32; 2]>("Bits"),
            _ => program.alias::<[u32; 4]>("Bits"),
        };
        graph.add(program.each(body)?, Advection { fluid, source, predicted, corrected })?;
    }
    Ok(corrected)
}
