//! A fluid on the host, and its way to the GPU and back.

use std::array::from_fn;

use gexec::Result;
use gexec::prelude::*;
use gexec_fluid::Boundary::*;
use gexec_fluid::{Axis, Boundary, Fluid, Grid, Settings};
use gexec_tests::{read, run};

pub(crate) type Cell = [i32; 3];

/// The fields after the three components of the velocity. The smoke has four.
pub(crate) const SMOKE: usize = 3;
pub(crate) const DENSITY: usize = 6;
pub(crate) const TEMPERATURE: usize = 7;
pub(crate) const PRESSURE: usize = 8;

#[derive(Clone)]
pub(crate) struct Scene {
    pub(crate) size: Cell,
    pub(crate) cell_size: f32,
    pub(crate) sides: [[Boundary; 2]; 3],
    pub(crate) solid: Vec<bool>,
    pub(crate) fields: [Vec<f32>; 9],
}

pub(crate) const WALLS: [[Boundary; 2]; 3] = [[NoSlip; 2]; 3];

/// Random fields and obstacles, in odd shapes that between them have every kind of side at both ends.
pub(crate) fn assorted() -> Vec<Scene> {
    let lid = MovingWall([0.7, 0.0, -0.4]);
    let cases = [
        ([19, 7, 6], [[Periodic; 2], [FreeSlip, lid], [NoSlip, FreeSlip]]),
        ([8, 9, 5], [[Inflow([0.5, 0.2, 0.1]), Outflow], [lid, NoSlip], [Periodic; 2]]),
        ([6, 5, 7], [[Outflow, Inflow([-0.5, 0.1, 0.0])], [Periodic; 2], [Outflow; 2]]),
        ([37, 18, 1], [[NoSlip; 2], [Outflow, lid], [NoSlip; 2]]),
    ];
    (0..)
        .zip(cases)
        .map(|(seed, (size, sides))| Scene::new(size, 0.1, sides).random(seed))
        .collect()
}

pub(crate) fn cells(size: Cell) -> impl Iterator<Item = Cell> {
    (0..size.iter().product())
        .map(move |i: i32| [i % size[0], i / size[0] % size[1], i / size[0] / size[1]])
}

pub(crate) fn index(size: Cell, [x, y, z]: Cell) -> usize {
    (x + size[0] * (y + size[1] * z)) as usize
}

impl Scene {
    pub(crate) fn new(size: Cell, cell_size: f32, mut sides: [[Boundary; 2]; 3]) -> Self {
        (0..3).filter(|&axis| size[axis] == 1).for_each(|axis| sides[axis] = [Periodic; 2]);
        let count = cells(size).count();
        Self {
            size,
            cell_size,
            sides,
            solid: vec![false; count],
            fields: from_fn(|_| vec![0.0; count]),
        }
    }

    pub(crate) fn random(mut self, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        self.solid.fill_with(|| rng.f32() < 0.15);
        for (field, values) in self.fields.iter_mut().enumerate() {
            let is_flat = self.size.get(field) == Some(&1);
            values.fill_with(|| if is_flat { 0.0 } else { 2.0 * rng.f32() - 1.0 });
        }
        self
    }

    pub(crate) fn solid_where(mut self, is_solid: impl Fn(Cell) -> bool) -> Self {
        self.solid = cells(self.size).map(is_solid).collect();
        self
    }

    /// This with every item of `fields` replaced.
    pub(crate) fn with(
        &self,
        fields: impl IntoIterator<Item = usize>,
        value: impl Fn(usize, Cell) -> f32,
    ) -> Self {
        let mut next = self.clone();
        for field in fields {
            next.fields[field] = cells(self.size).map(|cell| value(field, cell)).collect();
        }
        next
    }

    pub(crate) fn get(&self, field: usize, cell: Cell) -> f32 {
        self.fields[field][index(self.size, cell)]
    }

    /// Where `cell` holds `field`.
    pub(crate) fn place(&self, field: usize, cell: Cell) -> [f32; 3] {
        from_fn(|axis| (cell[axis] as f32 + if axis == field { 0.0 } else { 0.5 }) * self.cell_size)
    }

    pub(crate) fn upload(&self, region: &mut GBufferRegion, settings: &Settings) -> Result<Fluid> {
        let grid = Grid::new(self.size.map(|side| side as u32), self.cell_size);
        let sides = Axis::ALL.into_iter().zip(self.sides);
        let grid = sides.fold(grid, |grid, (axis, [low, high])| grid.sides(axis, low, high));
        let fluid = Fluid::new(region, &grid, settings)?;
        for (field, buffer) in scalar_fields(fluid) {
            region.write(buffer, &self.fields[field])?;
        }
        let smoke = (0..self.solid.len()).map(|at| from_fn(|part| self.fields[SMOKE + part][at]));
        region.write(fluid.smoke, &smoke.collect::<Vec<_>>())?;
        let obstacles = self.solid.iter().map(|&solid| f32::from(solid));
        region.write(fluid.obstacles, &obstacles.collect::<Vec<_>>())?;
        Ok(fluid)
    }

    pub(crate) fn download(&self, region: &GBufferRegion, fluid: Fluid) -> Result<Self> {
        let smoke = read(region, fluid.smoke)?;
        let mut found =
            self.with(SMOKE..=DENSITY, |field, cell| smoke[index(self.size, cell)][field - SMOKE]);
        for (field, buffer) in scalar_fields(fluid) {
            found.fields[field] = read(region, buffer)?;
        }
        Ok(found)
    }

    /// This after one run of `stage` on the GPU.
    pub(crate) fn after(
        &self,
        region: &mut GBufferRegion,
        settings: &Settings,
        stage: &GExecution<(), Fluid>,
    ) -> Result<Self> {
        let fluid = self.upload(region, settings)?;
        run(region, stage, fluid)?;
        self.download(region, fluid)
    }

    /// Asserts that each field is within `tolerance` of its twin's largest value, or of 1.
    #[track_caller]
    pub(crate) fn assert_near(&self, twin: &Self, tolerance: f32) {
        for (field, expected) in twin.fields.iter().enumerate() {
            let allowed = tolerance * largest(expected).max(1.0);
            for cell in cells(self.size) {
                let (found, expected, size) =
                    (self.get(field, cell), twin.get(field, cell), self.size);
                let is_near = (found - expected).abs() <= allowed;
                assert!(
                    is_near,
                    "field {field} at {cell:?} of {size:?} is {found}, not {expected}"
                );
            }
        }
    }
}

fn scalar_fields(fluid: Fluid) -> impl Iterator<Item = (usize, GBuffer<f32>)> {
    let others = [(TEMPERATURE, fluid.temperature), (PRESSURE, fluid.pressure)];
    fluid.velocity().into_iter().enumerate().chain(others)
}

pub(crate) fn largest(values: &[f32]) -> f32 {
    values.iter().map(|value| value.abs()).max_by(f32::total_cmp).unwrap_or(0.0)
}

pub(crate) fn norm(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}
