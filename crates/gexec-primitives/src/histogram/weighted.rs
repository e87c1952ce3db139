//! Histograms that add up a weight for each item.

use std::ops::RangeBounds;

use gexec::{GBuffer, GExecution, GProgram, Graph, Result};

use super::{Histogram, bounds};
use crate::group;
use crate::number::{Number, Scalar};
use crate::operator::Operator;
use crate::sort::Pairs;
use crate::stock::{Through, output_of, stock, stock_into};

/// A [`Histogram`] of `(items, weights)`, from [`Histogram::weighted`]. It gives the sum of the
/// weights in each bin, as [`group::by_index`] does, so floats round alike in every run.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// let masses = histogram::Histogram::new(2).weighted().even(0.0..1.0);
/// assert_eq!(masses.apply(&gpu, (&[0.1, 0.9, 0.2], &[2.0, 0.5, 1.0]))?, [3.0, 0.5]);
/// # Ok::<(), gexec::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Weighted {
    pub(super) histogram: Histogram,
}

impl Weighted {
    /// Each item is the number of its bin.
    pub fn by_index<W: Number>(self) -> GExecution<(), Pairs<u32, W>, GBuffer<W>> {
        stock("histogram", move |graph, (input, weights)| {
            let bins = self.histogram.bins_by_index(graph, input)?;
            self.add(graph, (bins, weights), None)
        })
    }

    /// [`by_index`](Self::by_index) on `((items, weights), sums)`.
    pub fn by_index_into<W: Number>(
        self,
    ) -> GExecution<(), (Pairs<u32, W>, GBuffer<W>), GBuffer<W>> {
        stock_into("histogram", move |graph, ((input, weights), sums)| {
            let bins = self.histogram.bins_by_index(graph, input)?;
            self.add(graph, (bins, weights), Some(sums))
        })
    }

    /// The bins are equal parts of `range`, as for [`Histogram::even`].
    pub fn even<T: Scalar, W: Number>(
        self,
        range: impl RangeBounds<T>,
    ) -> GExecution<(), Pairs<T, W>, GBuffer<W>> {
        let range = bounds(&range);
        stock("histogram", move |graph, (input, weights)| {
            let bins = self.histogram.even_bins(graph, range, input)?;
            self.add(graph, (bins, weights), None)
        })
    }

    /// [`even`](Self::even) on `((items, weights), sums)`.
    pub fn even_into<T: Scalar, W: Number>(
        self,
        range: impl RangeBounds<T>,
    ) -> GExecution<(), (Pairs<T, W>, GBuffer<W>), GBuffer<W>> {
        let range = bounds(&range);
        stock_into("histogram", move |graph, ((input, weights), sums)| {
            let bins = self.histogram.even_bins(graph, range, input)?;
            self.add(graph, (bins, weights), Some(sums))
        })
    }

    fn add<W: Number>(
        self,
        graph: &mut Graph<'_>,
        input: Pairs<u32, W>,
        given: Option<GBuffer<W>>,
    ) -> Result<GBuffer<W>> {
        let (Histogram { bins, accumulates, .. }, sum) = (self.histogram, Operator::sum());
        if !accumulates || given.is_none() {
            return group::add_by_index(graph, bins, &sum, input, given);
        }
        let input = group::add_by_index(graph, bins, &sum, input, None)?;
        let output = output_of(graph, given, bins as usize)?;
        let builder = GProgram::<(), Through<W>>::builder("add").over(|_, layout| layout.output);
        let add = sum.declare(builder).each("output[i] = op_combine(output[i], input[i]);")?;
        Ok(graph.add(add, Through { input, output })?.output)
    }
}
