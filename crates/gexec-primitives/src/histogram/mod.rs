//! Counting items in bins.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(histogram::by_index(3).apply(&gpu, &[2, 0, 2, 7])?, [1, 0, 2]);
//! assert_eq!(histogram::even(2, 0.0..1.0).apply(&gpu, &[0.1, 0.5, 0.9, 1.0])?, [1, 2]);
//! let clamped = histogram::Histogram::new(2).clamp_outliers().even(0.0..1.0);
//! assert_eq!(clamped.apply(&gpu, &[0.1, 0.5, 0.9, 1.0])?, [1, 3]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! There can be 1 to [`MAX_BINS`] bins. Items outside them are not counted, unless they are
//! [clamped](Histogram::clamp_outliers). NaN is never counted. For any other rule,
//! [`map`](gexec::Graph::map) the items to bin numbers, which costs no pass.

mod even;
mod kernel;
mod weighted;

use std::ops::{Bound, RangeBounds};

use gexec::{Error, Expression, GBuffer, GExecution, Graph, Result};
pub use weighted::Weighted;

use crate::number::Scalar;
use crate::stock::{stock, stock_into};

/// The most bins that a histogram can have.
pub const MAX_BINS: u32 = 1 << 24;

/// How often each number below `bins` occurs.
pub fn by_index(bins: u32) -> GExecution<(), GBuffer<u32>> {
    Histogram::new(bins).by_index()
}

/// [`by_index`] on `(input, counts)`.
pub fn by_index_into(bins: u32) -> GExecution<(), (GBuffer<u32>, GBuffer<u32>), GBuffer<u32>> {
    Histogram::new(bins).by_index_into()
}

/// How many items lie in each of `bins` equal parts of `range`: see [`Histogram::even`].
pub fn even<T: Scalar>(
    bins: u32,
    range: impl RangeBounds<T>,
) -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
    Histogram::new(bins).even(range)
}

/// [`even`] on `(input, counts)`.
pub fn even_into<T: Scalar>(
    bins: u32,
    range: impl RangeBounds<T>,
) -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<u32>> {
    Histogram::new(bins).even_into(range)
}

/// A histogram with options.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Histogram {
    bins: u32,
    clamps: bool,
    accumulates: bool,
}

impl Histogram {
    /// A histogram of `bins` bins.
    pub fn new(bins: u32) -> Self {
        Self { bins, clamps: false, accumulates: false }
    }

    /// Counts items outside the bins in the first or the last bin.
    pub fn clamp_outliers(self) -> Self {
        Self { clamps: true, ..self }
    }

    /// Makes an `_into` form add to the counts that are there.
    pub fn accumulate(self) -> Self {
        Self { accumulates: true, ..self }
    }

    /// The same histogram of weights, in place of counts.
    pub fn weighted(self) -> Weighted {
        Weighted { histogram: self }
    }

    /// Each item is the number of its bin.
    pub fn by_index(self) -> GExecution<(), GBuffer<u32>> {
        stock("histogram", move |graph, input| self.add_by_index(graph, input, None))
    }

    /// [`by_index`](Self::by_index) on `(input, counts)`.
    pub fn by_index_into(self) -> GExecution<(), (GBuffer<u32>, GBuffer<u32>), GBuffer<u32>> {
        stock_into("histogram", move |graph, (input, counts)| {
            self.add_by_index(graph, input, Some(counts))
        })
    }

    /// The bins are equal parts of `range`, such as `0..100` or `0.0..=1.0`.
    ///
    /// Integers are binned exactly. A float on the edge between two bins goes in the upper one,
    /// and so may one that is within rounding below it.
    pub fn even<T: Scalar>(
        self,
        range: impl RangeBounds<T>,
    ) -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
        let range = bounds(&range);
        stock("histogram", move |graph, input| self.add_even(graph, range, input, None))
    }

    /// [`even`](Self::even) on `(input, counts)`.
    pub fn even_into<T: Scalar>(
        self,
        range: impl RangeBounds<T>,
    ) -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<u32>> {
        let range = bounds(&range);
        stock_into("histogram", move |graph, (input, counts)| {
            self.add_even(graph, range, input, Some(counts))
        })
    }

    fn add_by_index(
        self,
        graph: &mut Graph<'_>,
        input: GBuffer<u32>,
        counts: Option<GBuffer<u32>>,
    ) -> Result<GBuffer<u32>> {
        let bins = self.bins_by_index(graph, input)?;
        kernel::add(graph, self, bins, counts)
    }

    fn add_even<T: Scalar>(
        self,
        graph: &mut Graph<'_>,
        range: (Bound<T>, Bound<T>),
        input: GBuffer<T>,
        counts: Option<GBuffer<u32>>,
    ) -> Result<GBuffer<u32>> {
        let bins = self.even_bins(graph, range, input)?;
        kernel::add(graph, self, bins, counts)
    }

    /// The bin of each item, which is past the last for one that is not counted.
    fn bins_by_index(self, graph: &mut Graph<'_>, input: GBuffer<u32>) -> Result<GBuffer<u32>> {
        self.check()?;
        if !self.clamps {
            return Ok(input);
        }
        let last = graph.uniform(self.bins - 1)?;
        graph.map(input, Expression::new("min(x, last_bin)").uniform("last_bin", last))
    }

    /// The same for equal parts of `range`.
    fn even_bins<T: Scalar>(
        self,
        graph: &mut Graph<'_>,
        range: (Bound<T>, Bound<T>),
        input: GBuffer<T>,
    ) -> Result<GBuffer<u32>> {
        self.check()?;
        let bin = even::bin_of(graph, self, range)?;
        graph.map(input, bin)
    }

    fn check(self) -> Result<()> {
        if (1..=MAX_BINS).contains(&self.bins) {
            return Ok(());
        }
        Err(Error::invalid(
            "a histogram",
            format!("it has {} bins, but needs 1 to {MAX_BINS}", self.bins),
        ))
    }
}

fn bounds<T: Copy>(range: &impl RangeBounds<T>) -> (Bound<T>, Bound<T>) {
    (range.start_bound().cloned(), range.end_bound().cloned())
}
