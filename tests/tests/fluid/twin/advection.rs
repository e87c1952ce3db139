//! MacCormack advection.

use std::array::from_fn;

use gexec_fluid::Boundary::{Inflow, Outflow, Periodic};

use crate::scene::*;

impl Scene {
    /// Interpolates along the first `axes` axes at `point`, which counts in samples of `field`,
    /// and gives the value with the samples that it used.
    fn sample(
        &self,
        field: usize,
        point: [f32; 3],
        axes: usize,
        is_upstream: bool,
    ) -> (f32, Vec<f32>) {
        let Some(axis) = axes.checked_sub(1) else {
            let value = self.get(field, point.map(|whole| whole as i32));
            return (value, vec![value]);
        };
        let (side, wraps) = (self.size[axis] as f32, self.sides[axis][0] == Periodic);
        let within =
            |at: f32| if wraps { at.rem_euclid(side) % side } else { at.clamp(0.0, side - 1.0) };
        let inside = within(point[axis]);
        let [(low, mut samples), (high, more)] = [0.0, 1.0].map(|step| {
            let mut point = point;
            point[axis] = within(inside.floor() + step);
            self.sample(field, point, axis, is_upstream)
        });
        samples.extend(more);
        let (value, past) = (low + inside.fract() * (high - low), point[axis] - inside);
        let fixed = match self.sides[axis][usize::from(past > 0.0)] {
            Outflow if is_upstream => Some(0.0),
            Inflow(_) if is_upstream && field >= SMOKE => Some(0.0),
            Inflow(velocity) if field < SMOKE => Some(velocity[field]),
            Periodic | Outflow => None,
            _ => (field == axis).then_some(0.0),
        };
        (fixed.map_or(value, |fixed| value + past.abs().min(1.0) * (fixed - value)), samples)
    }

    /// Where the fluid at a sample was a step ago, and will be a step from now.
    fn path(&self, field: usize, cell: Cell, time_step: f32) -> [[f32; 3]; 2] {
        let reach = time_step / self.cell_size;
        let here: [f32; 3] = from_fn(|axis| match field {
            _ if field == axis => self.get(axis, cell),
            0..3 => self.on_face(field, cell, |at| self.centred(axis, at)),
            _ => self.centred(axis, cell),
        });
        let there: [f32; 3] = from_fn(|component| {
            let shift = |axis| 0.5 * (f32::from(axis == component) - f32::from(axis == field));
            let middle = from_fn(|axis| cell[axis] as f32 + shift(axis) - 0.5 * reach * here[axis]);
            self.sample(component, middle, 3, false).0
        });
        [
            from_fn(|axis| cell[axis] as f32 - reach * there[axis]),
            from_fn(|axis| cell[axis] as f32 + reach * (2.0 * here[axis] - there[axis])),
        ]
    }

    pub(crate) fn advected(&self, time_step: f32) -> Self {
        let origin =
            |field, cell| self.sample(field, self.path(field, cell, time_step)[0], 3, true);
        let predicted = self.with(0..=TEMPERATURE, |field, cell| origin(field, cell).0);
        self.with(0..=TEMPERATURE, |field, cell| {
            let (value, samples) = origin(field, cell);
            let [behind, ahead] = self.path(field, cell, time_step);
            let strays = |axis: usize| 0.5 * (behind[axis] + ahead[axis]) - cell[axis] as f32;
            let trust = (2.0 - (0..3).map(strays).fold(0.0, f32::hypot)).clamp(0.0, 1.0);
            let (returned, _) = predicted.sample(field, ahead, 3, false);
            let [least, most] =
                [f32::min, f32::max].map(|pick| samples.iter().copied().fold(value, pick));
            (value + 0.5 * trust * (self.get(field, cell) - returned)).clamp(least, most)
        })
    }
}
