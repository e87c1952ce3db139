//! The public forms of the segmented sort.

use gexec::{GBuffer, GExecution, GStruct};

use super::forms::Sorting;
use super::{Key, Pairs, Sort};
use crate::segmented::Segments;
use crate::stock::{stock, stock_into};

/// `((keys, values), offsets)`.
type SegmentsOfPairs<K, V> = (Pairs<K, V>, GBuffer<u32>);

/// Stable sorts of each segment `offsets[s]..offsets[s + 1]`, for any mix of lengths. It comes from
/// [`sort::segmented`](super::segmented()) or [`Sort::segmented`].
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// let (keys, offsets) = (&[7, 5, 3, 2, 1], &[0, 2, 2, 5]);
/// assert_eq!(sort::segmented().keys().apply(&gpu, (keys, offsets))?, [5, 7, 1, 2, 3]);
/// assert_eq!(sort::segmented().argsort().apply(&gpu, (keys, offsets))?, [1, 0, 4, 3, 2]);
/// # Ok::<(), gexec::Error>(())
/// ```
///
/// Items before the first offset or from the last on stay where they are. Offsets that descend or
/// pass the items make the run end in [`Error::Unmet`](gexec::Error::Unmet).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SegmentedSort {
    pub(super) sort: Sort,
}

impl SegmentedSort {
    /// On `(keys, offsets)`: the keys, in order within each segment.
    pub fn keys<K: Key>(self) -> GExecution<(), Segments<K>, GBuffer<K>> {
        stock("segmented sort", move |graph, (keys, offsets)| {
            self.within(offsets).interleaved::<K, K>(graph, keys, None)
        })
    }

    /// [`keys`](Self::keys) on `((keys, offsets), output)`.
    pub fn keys_into<K: Key>(self) -> GExecution<(), (Segments<K>, GBuffer<K>), GBuffer<K>> {
        stock_into("segmented sort", move |graph, ((keys, offsets), output)| {
            self.within(offsets).interleaved::<K, K>(graph, keys, Some(output))
        })
    }

    /// On `((keys, values), offsets)`: the keys in that order, and their values.
    pub fn pairs<K: Key, V: GStruct>(self) -> GExecution<(), SegmentsOfPairs<K, V>, Pairs<K, V>> {
        stock("segmented sort", move |graph, (input, offsets)| {
            self.within(offsets).pairs(graph, input, (None, None))
        })
    }

    /// [`pairs`](Self::pairs) on `(((keys, values), offsets), output)`.
    pub fn pairs_into<K: Key, V: GStruct>(
        self,
    ) -> GExecution<(), (SegmentsOfPairs<K, V>, Pairs<K, V>), Pairs<K, V>> {
        stock_into("segmented sort", move |graph, ((input, offsets), (keys, values))| {
            self.within(offsets).pairs(graph, input, (Some(keys), Some(values)))
        })
    }

    /// On `(keys, offsets)`: the indices of the keys in the whole buffer, in that order.
    pub fn argsort<K: Key>(self) -> GExecution<(), Segments<K>, GBuffer<u32>> {
        stock("segmented sort", move |graph, (keys, offsets)| {
            self.within(offsets).argsort(graph, keys, None)
        })
    }

    /// [`argsort`](Self::argsort) on `((keys, offsets), indices)`.
    pub fn argsort_into<K: Key>(self) -> GExecution<(), (Segments<K>, GBuffer<u32>), GBuffer<u32>> {
        stock_into("segmented sort", move |graph, ((keys, offsets), indices)| {
            self.within(offsets).argsort(graph, keys, Some(indices))
        })
    }

    fn within(self, offsets: GBuffer<u32>) -> Sorting {
        Sorting { sort: self.sort, offsets: Some(offsets) }
    }
}
