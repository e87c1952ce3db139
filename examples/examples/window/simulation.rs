//! All of the application's use of gexec. Nothing here submits a frame or waits for the GPU.

use gexec::prelude::*;
use gexec::texel::Rgba8Unorm;
use gexec::{Error, Readback, Result, wgpu};
use gexec_fluid::{Axis, Boundary, Fluid, Grid, Pressure, View, render, step};

use crate::Controls;

const TIME_STEP: f32 = 1.0 / 60.0;

pub(crate) struct Simulation {
    region: GBufferRegion,
    view: View,
    step: GPlan<Fluid>,
    draw: GPlan<GTexture<Rgba8Unorm, 2>>,
    steps: u64,
    top_speed: f32,
    next_top_speed: Option<Readback<Vec<f32>>>,
    problem: Option<Error>,
}

impl Simulation {
    /// A unit cube with a ball in it, which is open but for its floor.
    pub(crate) fn new(gpu: &Gpu, size: u32, pixels: u32) -> Result<Self> {
        let (mut region, controls) = (GBufferRegion::new(gpu), Controls::default());
        let grid = Grid::new([size; 3], 1.0 / size as f32).all_sides(Boundary::Outflow);
        let grid = grid.sides(Axis::Y, Boundary::NoSlip, Boundary::Outflow);
        let fluid = Fluid::new(&mut region, &grid, &controls.settings(TIME_STEP))?;
        fluid.set_obstacles(&mut region, |[x, y, z]| {
            (x - 0.5).hypot(y - 0.42).hypot(z - 0.5) - 0.12
        })?;
        let picture = region.texture([pixels; 2])?;
        let view = View::new(&mut region, fluid, picture, &controls.look())?;
        Ok(Self {
            step: step(Pressure::jacobi(40)).compile(&mut region, &(), fluid)?,
            draw: render().compile(&mut region, &(), view)?,
            region,
            view,
            steps: 0,
            top_speed: 0.0,
            next_top_speed: None,
            problem: None,
        })
    }

    pub(crate) fn picture(&self) -> Result<&wgpu::Texture> {
        self.region.raw_texture(self.draw.output())
    }

    pub(crate) fn status(&self) -> String {
        match &self.problem {
            Some(problem) => problem.to_string(),
            None => format!("step {}, top speed {:.2}", self.steps, self.top_speed),
        }
    }

    /// Records one frame. What goes wrong shows in the status.
    pub(crate) fn encode(&mut self, controls: &Controls, encoder: &mut wgpu::CommandEncoder) {
        self.problem = self.advance(controls, encoder).and_then(|()| self.measure(encoder)).err();
    }

    fn advance(&mut self, controls: &Controls, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        if !controls.is_paused {
            self.view.fluid().set(&mut self.region, &controls.settings(TIME_STEP))?;
            self.step.encode(&mut self.region, encoder)?;
            self.steps += 1;
        }
        self.view.set(&mut self.region, &controls.look())?;
        self.draw.encode(&mut self.region, encoder).map(drop)
    }

    /// Keeps one readback on its way, so the figure is a frame or two old.
    fn measure(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let mut readback = match self.next_top_speed.take() {
            Some(readback) => readback,
            None => self.region.encode_read(encoder, self.view.fluid().top_speed)?,
        };
        match readback.try_take()? {
            Some(speeds) => self.top_speed = speeds[0],
            None => self.next_top_speed = Some(readback),
        }
        Ok(())
    }
}
