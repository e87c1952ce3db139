//! Runs the cavity until it is steady.

use gexec::Result;
use gexec::prelude::*;
use gexec_fluid::{Axis, Boundary, Fluid, Grid, Pressure, Settings, stages};

/// The steps in one run of the plan, after which the time step adapts.
const BATCH: u32 = 20;

/// The flow is steady once no velocity has changed by more than this share of the largest one
/// during the last tenth of all steps. A window that grows needs no guess at the time scale.
const STEADY: f32 = 2e-4;

/// Past this Reynolds number of one cell, the grid is too coarse for the flow.
pub(crate) const RESOLVED: f32 = 16.0;

/// The most that viscosity × time step / cell size² may be.
const DIFFUSION: f32 = 1.9;

/// The velocity across the faces of a square of cells, and how it was reached.
pub(crate) struct Flow {
    size: usize,
    velocity: [Vec<f32>; 2],
    pub(crate) steps: u32,
    pub(crate) time: f64,
    /// The last change, as [`STEADY`] measures it.
    pub(crate) change: f32,
}

/// A velocity along a line, as rising places from 0 to 1 with their values.
pub(crate) struct Profile(pub(crate) Vec<(f32, f32)>);

impl Flow {
    /// Steps until the flow is steady, or has had `max_steps`. `progress` sees it now and then.
    pub(crate) fn settle(
        gpu: &Gpu,
        reynolds: f32,
        size: u32,
        max_steps: u32,
        progress: impl Fn(&Self),
    ) -> Result<Self> {
        let (cell_size, viscosity) = (1.0 / size as f32, 1.0 / reynolds);
        let lid = Boundary::MovingWall([1.0, 0.0, 0.0]);
        let grid = Grid::new([size, size, 1], cell_size).sides(Axis::Y, Boundary::NoSlip, lid);
        let longest_step = DIFFUSION * cell_size * cell_size * reynolds;
        let mut time_step = longest_step.min(0.5 * cell_size);
        let settings = Settings::new(time_step).viscosity(viscosity);
        let mut region = GBufferRegion::new(gpu);
        let fluid = Fluid::new(&mut region, &grid, &settings)?;
        // The pressure starts from the last step's, so one cycle a step brings it to rest too.
        let step = stages::advect_velocity()
            .then(stages::diffuse())
            .then(stages::project(Pressure::multigrid(0.0, 1)));
        let batch = step.repeat(|_| BATCH).then(stages::watch());
        let mut plan = batch.compile(&mut region, &(), fluid)?;

        let velocity = [(); 2].map(|()| vec![0.0; size as usize * size as usize]);
        let mut flow = Self { size: size as usize, velocity, steps: 0, time: 0.0, change: 1.0 };
        while !flow.is_steady() && flow.steps < max_steps {
            let mut top_speed = 0.0;
            let window = (flow.steps / 10).min(max_steps - flow.steps);
            for _ in 0..window.div_ceil(BATCH).max(1) {
                plan.run(&mut region)?.wait()?;
                flow.steps = flow.steps.saturating_add(BATCH);
                flow.time += f64::from(BATCH) * f64::from(time_step);
                top_speed = region.read(fluid.top_speed)?.wait()?[0];
                let reach = courant(reynolds, size, flow.steps) * cell_size;
                time_step = longest_step.min(reach / top_speed).min(1.5 * time_step);
                fluid.set(&mut region, &settings.clone().time_step(time_step))?;
            }
            let velocity =
                [region.read(fluid.velocity_x)?.wait()?, region.read(fluid.velocity_y)?.wait()?];
            let pairs = velocity.iter().flatten().zip(flow.velocity.iter().flatten());
            let change = pairs.map(|(now, before)| (now - before).abs()).fold(0.0, f32::max);
            (flow.velocity, flow.change) = (velocity, change / top_speed.max(f32::MIN_POSITIVE));
            progress(&flow);
        }
        Ok(flow)
    }

    pub(crate) fn is_steady(&self) -> bool {
        self.change <= STEADY
    }

    /// u along x = 0.5, and v along y = 0.5, each from wall to wall.
    pub(crate) fn profiles(&self) -> [Profile; 2] {
        let size = self.size;
        // An odd size has no face on the centre line, but one on either side.
        let faces = [size / 2, size.div_ceil(2)];
        [(0, [1, size], 1.0), (1, [size, 1], 0.0)].map(|(component, [across, along], far_wall)| {
            let inner = (0..size).map(|cell| {
                let [a, b] =
                    faces.map(|face| self.velocity[component][face * across + cell * along]);
                ((cell as f32 + 0.5) / size as f32, 0.5 * (a + b))
            });
            Profile([(0.0, 0.0)].into_iter().chain(inner).chain([(1.0, far_wall)]).collect())
        })
    }
}

/// The most cells that the fluid may cross in a step. Short steps are accurate. Long ones damp the
/// eddies that keep a flow from settling, so they are for coarse grids and flows that take too long.
fn courant(reynolds: f32, size: u32, steps: u32) -> f32 {
    let coarseness = (reynolds / size as f32 / RESOLVED).max(1.0);
    let overtime = (1 + steps / size / 400).ilog2();
    (0.5 * coarseness.sqrt() * 1.5_f32.powi(overtime as i32)).min(3.0)
}

impl Profile {
    pub(crate) fn at(&self, place: f32) -> f32 {
        let after = self.0.partition_point(|point| point.0 < place).clamp(1, self.0.len() - 1);
        let ((start, low), (end, high)) = (self.0[after - 1], self.0[after]);
        low + (high - low) * (place - start) / (end - start)
    }

    /// The largest difference from the `reference` points.
    pub(crate) fn distance(&self, reference: &[(f32, f32)]) -> f32 {
        reference.iter().map(|&(place, value)| (self.at(place) - value).abs()).fold(0.0, f32::max)
    }
}
