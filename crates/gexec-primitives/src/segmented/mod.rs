//! Scans and reductions that start again in each segment.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let (items, heads) = (&[3_u32, 1, 4, 1, 5], &[1, 0, 1, 0, 0]);
//! assert_eq!(segmented::sum().inclusive().apply(&gpu, (items, heads))?, [3, 4, 4, 5, 10]);
//! assert_eq!(segmented::by(Operator::max()).reduce().apply(&gpu, (items, heads))?, [3, 5]);
//! let rows = segmented::sum().reduce_by_offsets();
//! assert_eq!(rows.apply(&gpu, (items, &[0, 2, 2, 5]))?, [4, 0, 10]);
//! assert_eq!(segmented::argmax().apply(&gpu, (items, &[0, 2, 5]))?, [0, 4]);
//! let (keys, totals) = segmented::sum().reduce_by_key().apply(&gpu, (&[7, 7, 7, 2, 7], items))?;
//! assert_eq!((keys, totals), (vec![7, 2, 7], vec![8, 1, 5]));
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! | Segments by | A segment is |
//! | --- | --- |
//! | `heads` | from item 0, or an item whose flag is not zero, up to the next such |
//! | `offsets` | the items `offsets[s]..offsets[s + 1]` |
//! | `keys` | a [run](crate::runs) of equal keys |
//!
//! The work is shared evenly whatever the segments' lengths, and floats
//! [round alike](Operator::unreproducible) in every run. To sort each segment, see
//! [`sort::segmented`](crate::sort::segmented()).

mod headed;
mod reduce;
mod scan;
mod spans;

use gexec::{GBuffer, GExecution, GStruct, Graph, Result};
pub(crate) use reduce::{add_as_one_segment, add_by_key, add_by_offsets};

use crate::extreme::Extreme;
use crate::number::{Number, Scalar};
use crate::operator::Operator;
use crate::sort::Pairs;
use crate::stock::{stock, stock_into};

pub(crate) const BAD_OFFSETS: &str = "the offsets must not descend, or pass the number of items";

/// `(items, heads)` or `(items, offsets)`.
pub type Segments<T> = (GBuffer<T>, GBuffer<u32>);

/// Sums within segments.
pub fn sum<T: Number>() -> Segmented<T> {
    by(Operator::sum())
}

/// Any operator within segments.
pub fn by<T: GStruct>(operator: Operator<T>) -> Segmented<T> {
    Segmented { operator }
}

/// On `(items, offsets)`: the index in the whole buffer of the first of each segment's least items.
/// NaN is skipped, and a segment with no other item gives `u32::MAX`.
pub fn argmin<T: Scalar>() -> GExecution<(), Segments<T>, GBuffer<u32>> {
    stock("segmented argmin", |graph, input| add_arg(graph, Extreme::Least, input, None))
}

/// [`argmin`] on `((items, offsets), output)`.
pub fn argmin_into<T: Scalar>() -> GExecution<(), (Segments<T>, GBuffer<u32>), GBuffer<u32>> {
    stock_into("segmented argmin", |graph, (input, output)| {
        add_arg(graph, Extreme::Least, input, Some(output))
    })
}

/// On `(items, offsets)`: the index in the whole buffer of the first of each segment's greatest items.
/// NaN is skipped, and a segment with no other item gives `u32::MAX`.
pub fn argmax<T: Scalar>() -> GExecution<(), Segments<T>, GBuffer<u32>> {
    stock("segmented argmax", |graph, input| add_arg(graph, Extreme::Greatest, input, None))
}

/// [`argmax`] on `((items, offsets), output)`.
pub fn argmax_into<T: Scalar>() -> GExecution<(), (Segments<T>, GBuffer<u32>), GBuffer<u32>> {
    stock_into("segmented argmax", |graph, (input, output)| {
        add_arg(graph, Extreme::Greatest, input, Some(output))
    })
}

fn add_arg<T: Scalar>(
    graph: &mut Graph<'_>,
    extreme: Extreme,
    (input, offsets): Segments<T>,
    given: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let candidates = extreme.candidates(graph, input)?;
    let winners = add_by_offsets(graph, &Operator::min(), (candidates, offsets), None)?;
    Extreme::indices(graph, winners, given)
}

/// The segmented scans and reductions of one [`Operator`], from [`sum`] or [`by`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Segmented<T> {
    operator: Operator<T>,
}

impl<T: GStruct> Segmented<T> {
    /// On `(items, heads)`: the total of each item and all before it in its segment.
    pub fn inclusive(self) -> GExecution<(), Segments<T>, GBuffer<T>> {
        stock("segmented scan", move |graph, input| {
            scan::add(graph, &self.operator, true, input, None)
        })
    }

    /// On `(items, heads)`: the total of all before each item in its segment, which for the first
    /// is the identity.
    pub fn exclusive(self) -> GExecution<(), Segments<T>, GBuffer<T>> {
        stock("segmented scan", move |graph, input| {
            scan::add(graph, &self.operator, false, input, None)
        })
    }

    /// [`inclusive`](Self::inclusive) on `((items, heads), output)`.
    pub fn inclusive_into(self) -> GExecution<(), (Segments<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("segmented scan", move |graph, (input, output)| {
            scan::add(graph, &self.operator, true, input, Some(output))
        })
    }

    /// [`exclusive`](Self::exclusive) on `((items, heads), output)`.
    pub fn exclusive_into(self) -> GExecution<(), (Segments<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("segmented scan", move |graph, (input, output)| {
            scan::add(graph, &self.operator, false, input, Some(output))
        })
    }

    /// On `(items, heads)`: the total of each segment. Their number lives on the GPU.
    pub fn reduce(self) -> GExecution<(), Segments<T>, GBuffer<T>> {
        stock("segmented reduce", move |graph, input| {
            reduce::add_by_heads(graph, &self.operator, input, None)
        })
    }

    /// [`reduce`](Self::reduce) on `((items, heads), output)`, whose output must be
    /// [counted](gexec::GBufferRegion::counted).
    pub fn reduce_into(self) -> GExecution<(), (Segments<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("segmented reduce", move |graph, (input, output)| {
            reduce::add_by_heads(graph, &self.operator, input, Some(output))
        })
    }

    /// On `(items, offsets)`: the total of each segment, and the identity for an empty one. There
    /// is one more offset than there are segments, as in a compressed sparse row matrix.
    ///
    /// Items before the first offset or from the last on are left out. Offsets that descend or
    /// pass the items make the run end in [`Error::Unmet`](gexec::Error::Unmet).
    pub fn reduce_by_offsets(self) -> GExecution<(), Segments<T>, GBuffer<T>> {
        stock("segmented reduce", move |graph, input| {
            add_by_offsets(graph, &self.operator, input, None)
        })
    }

    /// [`reduce_by_offsets`](Self::reduce_by_offsets) on `((items, offsets), output)`.
    pub fn reduce_by_offsets_into(self) -> GExecution<(), (Segments<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("segmented reduce", move |graph, (input, output)| {
            add_by_offsets(graph, &self.operator, input, Some(output))
        })
    }

    /// On `(keys, values)`: the key and the total of each [run](crate::runs) of equal keys. Their
    /// number lives on the GPU. There must be at least as many values as keys.
    pub fn reduce_by_key<K: GStruct>(self) -> GExecution<(), Pairs<K, T>> {
        stock("reduce by key", move |graph, input| add_by_key(graph, &self.operator, input, None))
    }

    /// [`reduce_by_key`](Self::reduce_by_key) on `(input, output)`, whose output buffers must both
    /// be [counted](gexec::GBufferRegion::counted).
    pub fn reduce_by_key_into<K: GStruct>(
        self,
    ) -> GExecution<(), (Pairs<K, T>, Pairs<K, T>), Pairs<K, T>> {
        stock_into("reduce by key", move |graph, (input, output)| {
            add_by_key(graph, &self.operator, input, Some(output))
        })
    }
}
