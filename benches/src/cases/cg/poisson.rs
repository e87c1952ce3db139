//! The Poisson equation on a square grid, on the host.

use gexec::Result;
use gexec::prelude::*;

use super::solver::{Matrix, System};

pub(super) struct Poisson {
    values: Vec<f32>,
    columns: Vec<u32>,
    offsets: Vec<u32>,
    b: Vec<f32>,
}

impl Poisson {
    pub(super) fn new(side: usize) -> Self {
        let unknowns = side * side;
        let (mut values, mut columns, mut offsets) = (Vec::new(), Vec::new(), vec![0]);
        for i in 0..unknowns {
            let row = [
                (i >= side).then(|| i - side),
                (i % side > 0).then(|| i - 1),
                Some(i),
                (i % side + 1 < side).then_some(i + 1),
                (i + side < unknowns).then_some(i + side),
            ];
            for column in row.into_iter().flatten() {
                values.push(if column == i { 4.0 } else { -1.0 });
                columns.push(column as u32);
            }
            offsets.push(values.len() as u32);
        }
        Self { values, columns, offsets, b: (0..unknowns as u32).map(noise).collect() }
    }

    pub(super) fn upload(&self, region: &mut GBufferRegion, tolerance: f32) -> Result<System> {
        let matrix = Matrix {
            values: region.upload(&self.values)?,
            columns: region.upload(&self.columns)?,
            offsets: region.upload(&self.offsets)?,
        };
        Ok((matrix, region.upload(&self.b)?, region.uniform(tolerance)?))
    }

    /// The norm of `b - Ax`, as a share of that of `b`.
    pub(super) fn residual(&self, x: &[f32]) -> f64 {
        let (mut residual, mut norm) = (0.0, 0.0);
        for (&b, row) in self.b.iter().zip(self.offsets.windows(2)) {
            let term =
                |k: usize| f64::from(self.values[k]) * f64::from(x[self.columns[k] as usize]);
            let product: f64 = (row[0] as usize..row[1] as usize).map(term).sum();
            residual += (f64::from(b) - product).powi(2);
            norm += f64::from(b).powi(2);
        }
        (residual / norm).sqrt()
    }
}

/// A number from −0.5 up to 0.5. `python/jax_cg.py` has the same hash, so that both solve one system.
fn noise(index: u32) -> f32 {
    let mut bits = index;
    for _ in 0..3 {
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x045d_9f3b);
    }
    (bits >> 8) as f32 / 16_777_216.0 - 0.5
}
