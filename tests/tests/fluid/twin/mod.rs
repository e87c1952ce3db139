//! The solver's stages in plain Rust.

mod advection;
pub(crate) mod pressure;

use std::array::from_fn;

use gexec_fluid::Boundary::*;

use crate::scene::*;

/// The six steps to a neighbour, as axis and direction.
const STEPS: [(usize, i32); 6] = [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)];

impl Scene {
    fn neighbour(&self, mut cell: Cell, axis: usize, by: i32) -> Option<Cell> {
        cell[axis] += by;
        if self.sides[axis][0] == Periodic {
            cell[axis] = cell[axis].rem_euclid(self.size[axis]);
        }
        (0..self.size[axis]).contains(&cell[axis]).then_some(cell)
    }

    fn nearest(&self, cell: Cell, axis: usize, by: i32) -> Cell {
        self.neighbour(cell, axis, by).unwrap_or(cell)
    }

    fn is_solid(&self, cell: Cell) -> bool {
        self.solid[index(self.size, cell)]
    }

    fn is_outlet(&self, cell: Cell) -> bool {
        STEPS.into_iter().any(|(axis, by)| {
            self.neighbour(cell, axis, by).is_none()
                && self.sides[axis][usize::from(by > 0)] == Outflow
        })
    }

    /// The value that a side fixes for a field, and how many cells that is from the last sample.
    fn fixed(&self, field: usize, axis: usize, by: i32) -> Option<(f32, f32)> {
        let distance = if field == axis { 1.0 } else { 0.5 };
        match self.sides[axis][usize::from(by > 0)] {
            _ if self.size[field] == 1 => None,
            Inflow(velocity) | MovingWall(velocity) => Some((velocity[field], distance)),
            NoSlip => Some((0.0, distance)),
            FreeSlip if field == axis => Some((0.0, distance)),
            _ => None,
        }
    }

    /// `value` at the next cell, extrapolated through the side if there is none.
    fn next(
        &self,
        field: usize,
        cell: Cell,
        (axis, by): (usize, i32),
        value: impl Fn(Cell) -> f32,
    ) -> f32 {
        match (self.neighbour(cell, axis, by), self.fixed(field, axis, by)) {
            (Some(next), _) => value(next),
            (None, Some((fixed, distance))) => value(cell) + (fixed - value(cell)) / distance,
            (None, None) => value(cell),
        }
    }

    /// The velocity across a low face, if a wall or an obstacle prescribes it.
    fn prescribed(&self, axis: usize, cell: Cell) -> Option<f32> {
        if self.size[axis] == 1 || self.is_solid(cell) {
            return Some(0.0);
        }
        match self.neighbour(cell, axis, -1) {
            Some(before) => self.is_solid(before).then_some(0.0),
            None => self.fixed(axis, axis, -1).map(|(value, _)| value),
        }
    }

    /// This with a new velocity across its open faces.
    fn moved(&self, velocity: impl Fn(usize, Cell) -> f32) -> Self {
        self.with(0..3, |axis, cell| self.prescribed(axis, cell).unwrap_or(velocity(axis, cell)))
    }

    fn on_face(&self, axis: usize, cell: Cell, value: impl Fn(Cell) -> f32) -> f32 {
        0.5 * (value(cell) + value(self.nearest(cell, axis, -1)))
    }

    fn centred(&self, axis: usize, cell: Cell) -> f32 {
        0.5 * (self.get(axis, cell) + self.next(axis, cell, (axis, 1), |at| self.get(axis, at)))
    }

    pub(crate) fn bounded(&self) -> Self {
        let closed = self.moved(|axis, cell| self.get(axis, cell));
        let moved = self.moved(|axis, cell| match self.neighbour(cell, axis, -1) {
            None => closed.get(axis, self.nearest(cell, axis, 1)).min(0.0),
            Some(_) => self.get(axis, cell),
        });
        moved.with(SMOKE..=TEMPERATURE, |field, cell| {
            if self.is_solid(cell) { 0.0 } else { self.get(field, cell) }
        })
    }

    /// `rates` has a velocity, then what is added to each other field in a unit of time.
    pub(crate) fn emitted(
        &self,
        time_step: f32,
        centre: [f32; 3],
        radius: f32,
        rates: [f32; 8],
    ) -> Self {
        let strength = |field, cell| {
            let place = self.place(field, cell);
            let offsets =
                (0..3).filter(|&axis| self.size[axis] > 1).map(|axis| place[axis] - centre[axis]);
            let t = (2.0 - 2.0 * offsets.fold(0.0, f32::hypot) / radius).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        };
        let blown = self.moved(|axis, cell| {
            self.get(axis, cell) + strength(axis, cell) * (rates[axis] - self.get(axis, cell))
        });
        blown.with(SMOKE..=TEMPERATURE, |field, cell| {
            let dose = if self.is_solid(cell) { 0.0 } else { time_step * strength(field, cell) };
            self.get(field, cell) + dose * rates[field]
        })
    }

    pub(crate) fn forced(
        &self,
        time_step: f32,
        [uniform, buoyancy, weight, wind]: [[f32; 3]; 4],
        drag: f32,
    ) -> Self {
        self.moved(|axis, cell| {
            let [heat, density] = [TEMPERATURE, DENSITY]
                .map(|field| self.on_face(axis, cell, |at| self.get(field, at)));
            let push = uniform[axis] + heat * buoyancy[axis] + density * weight[axis];
            wind[axis]
                + (self.get(axis, cell) + time_step * push - wind[axis]) * (-drag * time_step).exp()
        })
    }

    pub(crate) fn confined(&self, time_step: f32, strength: f32) -> Self {
        let slope = |component, axis, cell| {
            let [low, high] = [-1, 1]
                .map(|by| self.next(component, cell, (axis, by), |at| self.centred(component, at)));
            (high - low) / (2.0 * self.cell_size)
        };
        let others = |axis: usize| ((axis + 1) % 3, (axis + 2) % 3);
        let curl = self.with(0..3, |axis, cell| {
            let (a, b) = others(axis);
            slope(b, a, cell) - slope(a, b, cell)
        });
        let spin = |cell| (0..3).map(|axis| curl.get(axis, cell)).fold(0.0, f32::hypot);
        let force = |axis, cell| {
            let uphill: [f32; 3] =
                from_fn(|a| spin(self.nearest(cell, a, 1)) - spin(self.nearest(cell, a, -1)));
            let length = uphill.into_iter().fold(0.0, f32::hypot) + 1e-3 * spin(cell) + 1e-20;
            let (a, b) = others(axis);
            let cross = uphill[a] * curl.get(b, cell) - uphill[b] * curl.get(a, cell);
            strength * self.cell_size * cross / length
        };
        self.moved(|axis, cell| {
            self.get(axis, cell) + time_step * self.on_face(axis, cell, |at| force(axis, at))
        })
    }

    /// `number` is viscosity × time step / cell size².
    pub(crate) fn diffused(&self, number: f32, stages: u32) -> Self {
        let share = number * 2.0 / (stages * stages + stages) as f32;
        let (mut older, mut old) = (self.clone(), self.clone());
        for stage in (1..=stages).map(|stage| stage as f32) {
            let new = old.moved(|axis, cell| {
                let explicit = old.get(axis, cell) + share * old.laplacian(axis, cell);
                ((2.0 * stage - 1.0) * explicit - (stage - 1.0) * older.get(axis, cell)) / stage
            });
            older = std::mem::replace(&mut old, new);
        }
        old
    }

    fn laplacian(&self, component: usize, cell: Cell) -> f32 {
        let own = self.get(component, cell);
        let value = |at| {
            let is_buried = self.is_solid(at) && self.is_solid(self.nearest(at, component, -1));
            if is_buried { -own } else { self.get(component, at) }
        };
        STEPS.into_iter().map(|step| self.next(component, cell, step, value) - own).sum()
    }

    pub(crate) fn divergence(&self) -> Vec<f32> {
        let closed = self.moved(|axis, cell| self.get(axis, cell));
        let growth = |axis, cell| {
            closed.next(axis, cell, (axis, 1), |at| closed.get(axis, at)) - closed.get(axis, cell)
        };
        let divergence = |cell| match self.is_solid(cell) || self.is_outlet(cell) {
            true => 0.0,
            false => (0..3).map(|axis| growth(axis, cell)).sum::<f32>() / self.cell_size,
        };
        cells(self.size).map(divergence).collect()
    }
}
