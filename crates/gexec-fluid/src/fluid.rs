//! The fields of one simulation.

use gexec::prelude::*;
use gexec::{Declarations, Error, Result, Visitor};

use crate::grid::GridData;
use crate::settings::{DIFFUSION_PAIRS, SettingsData};
use crate::{Grid, Settings};

/// The state of a simulation: the layout that every [stage](crate::stages) takes and gives.
///
/// Each field has an item for every cell, with x fastest, and the application can read and write
/// any of them. Its own programs can take this layout too: they see the fields by these names,
/// with `grid.size: vec3i`, `grid.cell_size` and `settings.time_step`. Names that start with
/// `fluid_` are taken.
#[derive(Clone, Copy, Debug, GLayout)]
pub struct Fluid {
    /// The velocity along x, at the middle of each cell's low x face.
    pub velocity_x: GBuffer<f32>,
    /// The velocity along y, at the middle of each cell's low y face.
    pub velocity_y: GBuffer<f32>,
    /// The velocity along z, at the middle of each cell's low z face.
    pub velocity_z: GBuffer<f32>,
    /// Red, green and blue dye, then the density. The smoke's colour is its dye over its density.
    pub smoke: GBuffer<[f32; 4]>,
    /// The temperature above that of the surroundings.
    pub temperature: GBuffer<f32>,
    /// The pressure over the fluid's density, as the last projection left it. The next one starts
    /// from it.
    pub pressure: GBuffer<f32>,
    /// How solid each cell is, from 0 to 1. A cell with 0.5 or more is an obstacle. The values in
    /// between only smooth the surface that the renderer draws.
    pub obstacles: GBuffer<f32>,
    /// One item: the largest component of the velocity after the last step.
    pub top_speed: GBuffer<f32>,
    pub(crate) grid: BoundGrid,
    pub(crate) settings: GUniform<SettingsData>,
    /// Switches that the host decides, so that a stage with nothing to do is not recorded.
    #[gexec(rename = "fluid_is_confined")]
    pub(crate) is_confined: GUniform<u32>,
    #[gexec(rename = "fluid_is_diffused")]
    pub(crate) is_diffused: [GUniform<u32>; DIFFUSION_PAIRS],
}

impl Fluid {
    /// Clear fluid at rest, without obstacles. Free it with [`GBufferRegion::free`].
    pub fn new(region: &mut GBufferRegion, grid: &Grid, settings: &Settings) -> Result<Self> {
        grid.check(region.gpu())?;
        let (cells, data) = (grid.cell_count(), settings.data(grid)?);
        let switches = (0..DIFFUSION_PAIRS).map(|_| region.uniform(0));
        let switches = switches.collect::<Result<Vec<_>>>()?;
        let fluid = Self {
            smoke: region.buffer(cells)?,
            velocity_x: region.buffer(cells)?,
            velocity_y: region.buffer(cells)?,
            velocity_z: region.buffer(cells)?,
            temperature: region.buffer(cells)?,
            pressure: region.buffer(cells)?,
            obstacles: region.buffer(cells)?,
            top_speed: region.buffer(1)?,
            grid: BoundGrid { host: *grid, uniform: region.uniform(grid.data())? },
            settings: region.uniform(data)?,
            is_confined: region.uniform(0)?,
            is_diffused: std::array::from_fn(|pair| switches[pair]),
        };
        fluid.set(region, settings)?;
        Ok(fluid)
    }

    /// The grid. Its [size](Grid::size) is the domain of a program that runs for each cell.
    pub fn grid(&self) -> Grid {
        self.grid.host
    }

    /// The three components of the velocity.
    pub fn velocity(&self) -> [GBuffer<f32>; 3] {
        [self.velocity_x, self.velocity_y, self.velocity_z]
    }

    /// Changes the settings for the runs that are encoded from now on.
    pub fn set(&self, region: &mut GBufferRegion, settings: &Settings) -> Result<()> {
        let data = settings.data(&self.grid())?;
        region.set(self.settings, data)?;
        region.set(self.is_confined, (data.confinement > 0.0).into())?;
        for (pair, switch) in (0..).zip(self.is_diffused) {
            region.set(switch, (pair < data.diffusion_pairs).into())?;
        }
        Ok(())
    }

    /// Replaces the obstacles by a shape. `distance` gives a point's distance from its surface,
    /// which is negative inside.
    pub fn set_obstacles(
        &self,
        region: &mut GBufferRegion,
        distance: impl Fn([f32; 3]) -> f32,
    ) -> Result<()> {
        // Spread over a few cells, the step from fluid to solid gives smooth normals.
        let ramp = 4.0 * self.grid().cell_size();
        let solidity = self.grid().centres().map(|centre| match distance(centre) {
            away if away.is_nan() => {
                Err(Error::invalid("the obstacles", format!("the distance at {centre:?} is NaN")))
            }
            away => Ok((0.5 - away / ramp).clamp(0.0, 1.0)),
        });
        region.write(self.obstacles, &solidity.collect::<Result<Vec<_>>>()?)
    }

    pub(crate) fn size(&self) -> [u32; 3] {
        self.grid().size()
    }

    /// A scratch field.
    pub(crate) fn uninit<T: GStruct>(&self, graph: &mut Graph<'_>) -> Result<GBuffer<T>> {
        graph.uninit(self.grid().cell_count())
    }

    pub(crate) fn with_velocity(self, velocity: [GBuffer<f32>; 3]) -> Self {
        let [velocity_x, velocity_y, velocity_z] = velocity;
        Self { velocity_x, velocity_y, velocity_z, ..self }
    }
}

/// A grid as programs see it, and as the host needs it to shape the graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundGrid {
    host: Grid,
    uniform: GUniform<GridData>,
}

impl GLayout for BoundGrid {
    fn declare(declarations: &mut Declarations) {
        GUniform::<GridData>::declare(declarations);
    }

    fn visit(&self, visitor: &mut Visitor) {
        self.uniform.visit(visitor);
    }
}
