//! Stable radix sorts.
//!
//! ```
//! use gexec::prelude::*;
//! use gexec::sort::Sort;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(sort::keys().apply(&gpu, &[3, -1, 2])?, [-1, 2, 3]);
//! assert_eq!(sort::pairs().apply(&gpu, (&[0.5, 0.25], &[7, 8]))?, (vec![0.25, 0.5], vec![8, 7]));
//! assert_eq!(Sort::new().descending().argsort().apply(&gpu, &[3_u64, 1, 3])?, [0, 2, 1]);
//! let by_length = sort::records::<f32, [f32; 2]>("dot(x, x)");
//! assert_eq!(by_length.apply(&gpu, &[[3.0, 4.0], [0.0, 1.0]])?, [[0.0, 1.0], [3.0, 4.0]]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Floats have the order of [`f32::total_cmp`]. A sort takes fewer than 2³⁰ items, and its scratch
//! is one copy of what it moves and up to a fifth more, or two copies for millions of pairs on
//! NVIDIA. An `_into` form can be given its input as its output.

mod column;
mod forms;
mod order;
mod packed;
mod passes;
mod radix;
mod segmented;
mod segments;
mod shape;
mod windows;

use forms::Sorting;
use gexec::{Expression, GBuffer, GExecution, GStruct};
pub(crate) use order::Order;
pub use segmented::SegmentedSort;

use crate::number::sealed::Sealed;
use crate::stock::{stock, stock_into};

/// A key to sort by: `u32`, `i32`, `f32`, `u64`, `i64` or `f64`. The last three need no 64-bit
/// feature of the device.
pub trait Key: GStruct + Sealed {}

impl Key for u32 {}
impl Key for i32 {}
impl Key for f32 {}
impl Key for u64 {}
impl Key for i64 {}
impl Key for f64 {}

/// `(keys, values)`.
pub type Pairs<K, V> = (GBuffer<K>, GBuffer<V>);

/// The keys, ascending.
pub fn keys<K: Key>() -> GExecution<(), GBuffer<K>> {
    Sort::new().keys()
}

/// [`keys`] on `(input, output)`.
pub fn keys_into<K: Key>() -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<K>> {
    Sort::new().keys_into()
}

/// The keys, ascending, and their values.
pub fn pairs<K: Key, V: GStruct>() -> GExecution<(), Pairs<K, V>> {
    Sort::new().pairs()
}

/// [`pairs`] on `(input, output)`.
pub fn pairs_into<K: Key, V: GStruct>() -> GExecution<(), (Pairs<K, V>, Pairs<K, V>), Pairs<K, V>> {
    Sort::new().pairs_into()
}

/// The indices of the keys, in the keys' ascending order.
pub fn argsort<K: Key>() -> GExecution<(), GBuffer<K>, GBuffer<u32>> {
    Sort::new().argsort()
}

/// [`argsort`] on `(keys, indices)`.
pub fn argsort_into<K: Key>() -> GExecution<(), (GBuffer<K>, GBuffer<u32>), GBuffer<u32>> {
    Sort::new().argsort_into()
}

/// Records in the ascending order of a WGSL expression: see [`Sort::records`].
pub fn records<K: Key, T: GStruct>(key: impl Into<Expression>) -> GExecution<(), GBuffer<T>> {
    Sort::new().records::<K, T>(key)
}

/// [`records`] on `(input, output)`.
pub fn records_into<K: Key, T: GStruct>(
    key: impl Into<Expression>,
) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    Sort::new().records_into::<K, T>(key)
}

/// Records in the ascending order of their first field: see [`Sort::interleaved`].
pub fn interleaved<K: Key, T: GStruct>() -> GExecution<(), GBuffer<T>> {
    Sort::new().interleaved::<K, T>()
}

/// [`interleaved`] on `(input, output)`.
pub fn interleaved_into<K: Key, T: GStruct>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>>
{
    Sort::new().interleaved_into::<K, T>()
}

/// Ascending sorts of each segment of a buffer.
pub fn segmented() -> SegmentedSort {
    Sort::new().segmented()
}

/// A sort with options.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Sort {
    is_descending: bool,
    key_bits: Option<u32>,
}

impl Sort {
    /// Ascending, by the whole key.
    pub fn new() -> Self {
        Self::default()
    }

    /// Greatest first. Equal keys still keep their order.
    pub fn descending(self) -> Self {
        Self { is_descending: true, ..self }
    }

    /// Compares only the lowest `bits` of integer keys, which saves a pass for every 8 left out.
    /// For signed keys, the highest of them is the sign.
    pub fn key_bits(self, bits: u32) -> Self {
        Self { key_bits: Some(bits), ..self }
    }

    /// The same order, within each segment of a buffer.
    pub fn segmented(self) -> SegmentedSort {
        SegmentedSort { sort: self }
    }

    /// The keys in order.
    pub fn keys<K: Key>(self) -> GExecution<(), GBuffer<K>> {
        self.interleaved::<K, K>()
    }

    /// [`keys`](Self::keys) on `(input, output)`.
    pub fn keys_into<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<K>> {
        self.interleaved_into::<K, K>()
    }

    /// The keys in order, and their values. There must be at least as many values as keys.
    pub fn pairs<K: Key, V: GStruct>(self) -> GExecution<(), Pairs<K, V>> {
        stock("sort", move |graph, input| self.whole().pairs(graph, input, (None, None)))
    }

    /// [`pairs`](Self::pairs) on `(input, output)`.
    pub fn pairs_into<K: Key, V: GStruct>(
        self,
    ) -> GExecution<(), (Pairs<K, V>, Pairs<K, V>), Pairs<K, V>> {
        stock_into("sort", move |graph, (input, (keys, values))| {
            self.whole().pairs(graph, input, (Some(keys), Some(values)))
        })
    }

    /// The indices of the keys, in the keys' order.
    pub fn argsort<K: Key>(self) -> GExecution<(), GBuffer<K>, GBuffer<u32>> {
        stock("sort", move |graph, keys| self.whole().argsort(graph, keys, None))
    }

    /// [`argsort`](Self::argsort) on `(keys, indices)`.
    pub fn argsort_into<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<u32>), GBuffer<u32>> {
        stock_into("sort", move |graph, (keys, indices)| {
            self.whole().argsort(graph, keys, Some(indices))
        })
    }

    /// Records in the order of `key`, a WGSL expression of the record `x` whose type is `K`.
    pub fn records<K: Key, T: GStruct>(
        self,
        key: impl Into<Expression>,
    ) -> GExecution<(), GBuffer<T>> {
        let key = key.into();
        stock("sort", move |graph, records| {
            self.whole().records::<K, T>(graph, &key, records, None)
        })
    }

    /// [`records`](Self::records) on `(input, output)`.
    pub fn records_into<K: Key, T: GStruct>(
        self,
        key: impl Into<Expression>,
    ) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
        let key = key.into();
        stock_into("sort", move |graph, (records, output)| {
            self.whole().records::<K, T>(graph, &key, records, Some(output))
        })
    }

    /// Records in the order of the `K` that each starts with. Records of 8 or 16 bytes are moved
    /// whole, which is faster than [`records`](Self::records) and needs less scratch.
    pub fn interleaved<K: Key, T: GStruct>(self) -> GExecution<(), GBuffer<T>> {
        stock("sort", move |graph, records| self.whole().interleaved::<K, T>(graph, records, None))
    }

    /// [`interleaved`](Self::interleaved) on `(input, output)`.
    pub fn interleaved_into<K: Key, T: GStruct>(
        self,
    ) -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
        stock_into("sort", move |graph, (records, output)| {
            self.whole().interleaved::<K, T>(graph, records, Some(output))
        })
    }

    fn whole(self) -> Sorting {
        Sorting { sort: self, offsets: None }
    }
}
