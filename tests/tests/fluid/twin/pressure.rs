//! The pressure solvers, on an explicit sparse matrix in `f64`.

use super::STEPS;
use crate::scene::*;

const WEIGHTS: [&[f64]; 3] = [&[0.515, 0.7, 1.1, 3.0], &[0.55, 0.9], &[0.57]];

/// The equation on one level.
pub(crate) struct Level {
    size: Cell,
    /// Each row, the column that it is coupled to, and how strongly.
    links: Vec<(usize, usize, f64)>,
    leak: Vec<f64>,
    /// What a sweep divides each row by, or zero for a dead one.
    diagonal: Vec<f64>,
}

fn dimensions(size: Cell) -> usize {
    size.iter().filter(|&&side| side > 1).count()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(a: &[f64], times: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + times * b).collect()
}

impl Level {
    fn new(size: Cell, links: Vec<(usize, usize, f64)>, leak: Vec<f64>) -> Self {
        let mut diagonal = leak.clone();
        links.iter().for_each(|&(row, _, weight)| diagonal[row] += weight);
        Self { size, links, leak, diagonal }
    }

    fn finest(scene: &Scene) -> Self {
        let (mut links, mut leak) = (Vec::new(), vec![0.0; scene.solid.len()]);
        for (row, cell) in cells(scene.size).enumerate() {
            let others = STEPS.into_iter().filter_map(|(axis, by)| scene.neighbour(cell, axis, by));
            for other in others.filter(|&other| other != cell && !scene.is_solid(other)) {
                match (scene.is_solid(cell) || scene.is_outlet(cell), scene.is_outlet(other)) {
                    (true, _) => {}
                    (false, true) => leak[row] += 1.0,
                    (false, false) => links.push((row, index(scene.size, other), 1.0)),
                }
            }
        }
        let mut level = Self::new(scene.size, links, leak);
        let full = 2.0 * dimensions(scene.size) as f64;
        level.diagonal.iter_mut().filter(|sum| **sum > 0.0).for_each(|sum| *sum = full);
        level
    }

    fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = x.iter().zip(&self.leak).map(|(x, leak)| x * leak).collect();
        self.links
            .iter()
            .for_each(|&(row, column, weight)| product[row] += weight * (x[row] - x[column]));
        product
    }

    fn sweep(&self, x: &[f64], excess: &[f64], weight: f64) -> Vec<f64> {
        let residual = plus(excess, -1.0, &self.times(x));
        let relaxed = |row: usize| match self.diagonal[row] {
            0.0 => 0.0,
            diagonal => x[row] + weight * residual[row] / diagonal,
        };
        (0..x.len()).map(relaxed).collect()
    }

    pub(crate) fn jacobi(&self, guess: Vec<f64>, excess: &[f64], sweeps: u32) -> Vec<f64> {
        (0..sweeps)
            .fold(guess, |x, sweep| self.sweep(&x, excess, if sweep == 0 { 0.5 } else { 1.0 }))
    }

    fn cycle(&self, excess: &[f64], depth: usize, dimensions: usize) -> Vec<f64> {
        if depth > 0 && excess.len() <= 512 && self.size.iter().all(|&side| side <= 16) {
            return self.chebyshev(excess);
        }
        let size = self.size.map(|side| (side + 1) / 2);
        let parents: Vec<_> =
            cells(self.size).map(|cell| index(size, cell.map(|n| n / 2))).collect();
        let restricted = |values: &[f64], times: f64| {
            let mut sums = vec![0.0; cells(size).count()];
            parents.iter().zip(values).for_each(|(&parent, value)| sums[parent] += times * value);
            sums
        };
        let links = self
            .links
            .iter()
            .map(|&(row, column, weight)| (parents[row], parents[column], weight / 2.0));
        let leak = restricted(&self.leak, if depth == 0 { 1.0 } else { 0.7 });
        let coarse = Self::new(size, links.filter(|link| link.0 != link.1).collect(), leak);

        let later = WEIGHTS[(depth + 3 - dimensions).min(2)];
        let weights = [&[dimensions as f64 / 2.0], later].concat();
        let smoothed =
            |x| weights.iter().fold(x, |x: Vec<f64>, &weight| self.sweep(&x, excess, weight));
        let x = smoothed(vec![0.0; excess.len()]);
        let correction = coarse.cycle(
            &restricted(&plus(excess, -1.0, &self.times(&x)), 1.0),
            depth + 1,
            dimensions,
        );
        smoothed(x.iter().zip(&parents).map(|(x, &parent)| x + correction[parent]).collect())
    }

    /// The same polynomial as the kernel's recurrence, as one sweep for each of its roots.
    fn chebyshev(&self, excess: &[f64]) -> Vec<f64> {
        let longest = self.size.into_iter().max().unwrap();
        let (least, degree) = (0.4 / f64::from(longest * longest), 3 * longest + 1);
        let mut x = vec![0.0; excess.len()];
        // Large and small roots alternate, which keeps rounding from growing.
        for root in (0..degree).map(|k| if k % 2 == 0 { k / 2 } else { degree - 1 - k / 2 }) {
            let angle = std::f64::consts::PI * (f64::from(root) + 0.5) / f64::from(degree);
            x = self.sweep(
                &x,
                excess,
                1.0 / (1.0 + least / 2.0 + (1.0 - least / 2.0) * angle.cos()),
            );
        }
        x
    }

    pub(crate) fn multigrid(&self, mut x: Vec<f64>, excess: &[f64], cycles: u32) -> Vec<f64> {
        let mut last: Option<Vec<f64>> = None;
        for _ in 0..cycles {
            let residual = plus(excess, -1.0, &self.times(&x));
            let mut direction = self.cycle(&residual, 0, dimensions(self.size));
            if let Some(last) = last {
                let drain = self.times(&last);
                direction = plus(&direction, -dot(&direction, &drain) / dot(&last, &drain), &last);
            }
            x = plus(
                &x,
                dot(&direction, &residual) / dot(&direction, &self.times(&direction)),
                &direction,
            );
            last = Some(direction);
        }
        x
    }
}

impl Scene {
    /// `solve` takes the equation, the first guess and the excess.
    pub(crate) fn projected(
        &self,
        time_step: f32,
        solve: impl Fn(&Level, Vec<f64>, &[f64]) -> Vec<f64>,
    ) -> Self {
        let (level, scale) = (Level::finest(self), f64::from(time_step / self.cell_size));
        let live = |values: &[f32], times: f64| -> Vec<f64> {
            let rows = values.iter().zip(&level.diagonal);
            rows.map(|(&value, &sum)| if sum > 0.0 { f64::from(value) * times } else { 0.0 })
                .collect()
        };
        let excess = live(&self.divergence(), -f64::from(self.cell_size));
        let potential = solve(&level, live(&self.fields[PRESSURE], scale), &excess);
        let at = |cell| potential[index(self.size, cell)];
        self.moved(|axis, cell| {
            self.get(axis, cell) - (at(cell) - at(self.nearest(cell, axis, -1))) as f32
        })
        .with([PRESSURE], |_, cell| (at(cell) / scale) as f32)
    }

    /// This with its pressure about zero, unless an outlet fixes the level.
    pub(crate) fn levelled(&self) -> Self {
        if cells(self.size).any(|cell| self.is_outlet(cell)) {
            return self.clone();
        }
        let live = Level::finest(self).diagonal.iter().filter(|&&diagonal| diagonal > 0.0).count();
        let mean = self.fields[PRESSURE].iter().sum::<f32>() / live as f32;
        self.with([PRESSURE], |_, cell| {
            if self.is_solid(cell) { 0.0 } else { self.get(PRESSURE, cell) - mean }
        })
    }
}
