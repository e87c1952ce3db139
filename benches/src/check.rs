//! How a result from the GPU is compared with the CPU's.

use std::fmt::Debug;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

/// How closely the words of an output must match those expected.
#[derive(Clone, Copy)]
pub(crate) enum Match {
    /// They are equal.
    Exact,
    /// They are sums of `f32`, whose rounding depends on how the terms are grouped.
    F32,
    /// They are sums of `f64`.
    F64,
}

impl Match {
    /// The error names the first item that does not match.
    pub(crate) fn check(self, found: &[u32], expected: &[u32]) -> Result<()> {
        ensure!(
            found.len() == expected.len(),
            "it has {} words, not {}",
            found.len(),
            expected.len()
        );
        match self {
            Self::Exact => all_agree(found, expected, |a, b| a == b),
            Self::F32 => {
                let [found, expected] = [found, expected].map(bytemuck::cast_slice::<u32, f32>);
                all_agree(found, expected, |a, b| (a - b).abs() <= 1e-4 * b.abs().max(1.0))
            }
            Self::F64 => {
                let [found, expected] =
                    [found, expected].map(bytemuck::pod_collect_to_vec::<u32, f64>);
                all_agree(&found, &expected, |a, b| (a - b).abs() <= 1e-10 * b.abs().max(1.0))
            }
        }
    }
}

fn all_agree<T: Copy + Debug + Sync>(
    found: &[T],
    expected: &[T],
    agree: impl Fn(T, T) -> bool + Sync,
) -> Result<()> {
    match found.par_iter().zip(expected).position_first(|(&a, &b)| !agree(a, b)) {
        Some(at) => bail!("item {at} is {:?}, not {:?}", found[at], expected[at]),
        None => Ok(()),
    }
}
