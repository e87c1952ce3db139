//! Counts and totals of groups, from items in any order.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let prices = &[1.5, 4.0, 2.0, 0.5];
//! let by_shop = group::by_index(3).totals(Operator::sum());
//! assert_eq!(by_shop.apply(&gpu, (&[2, 0, 2, 0], prices))?, [4.5, 0.0, 3.5]);
//! let dearest = group::by_key().totals(Operator::max());
//! assert_eq!(dearest.apply(&gpu, (&[900, -7, 900, 30], prices))?, (vec![-7, 30, 900], vec![4.0, 0.5, 2.0]));
//! assert_eq!(group::by_key().counts().apply(&gpu, &[8_u64, 3, 8])?, (vec![3, 8], vec![1, 2]));
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! The items of a group are combined in their order, so an operator need not commute, and floats
//! round alike in every run. Few groups take one read of the values, which is fastest for a
//! [commutative](Operator::commutative) operator. Many groups are sorted.

mod indexed;
mod keyed;

use gexec::{GBuffer, GExecution, GStruct};
pub(crate) use indexed::add as add_by_index;
use keyed::{Counts, Totals};

use crate::histogram;
use crate::operator::Operator;
use crate::sort::{Key, Pairs};
use crate::stock::{stock, stock_into};

/// The groups are the numbers below `groups`, of which there can be 1 to
/// [`MAX_BINS`](histogram::MAX_BINS). An item with any other index is left out.
pub fn by_index(groups: u32) -> ByIndex {
    ByIndex { groups }
}

/// The groups are the distinct keys, in the order of a [sort](crate::sort). Keys are equal when
/// their bits are. The number of groups lives on the GPU.
pub fn by_key() -> ByKey {
    ByKey(())
}

/// Groups by a small index, from [`by_index`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ByIndex {
    groups: u32,
}

impl ByIndex {
    /// On indices: the number of items in each group, which is their [`histogram::by_index`].
    pub fn counts(self) -> GExecution<(), GBuffer<u32>> {
        histogram::by_index(self.groups)
    }

    /// [`counts`](Self::counts) on `(indices, output)`.
    pub fn counts_into(self) -> GExecution<(), (GBuffer<u32>, GBuffer<u32>), GBuffer<u32>> {
        histogram::by_index_into(self.groups)
    }

    /// On `(indices, values)`: the total of each group, and the identity for an empty one. There
    /// must be at least as many values as indices.
    pub fn totals<T: GStruct>(
        self,
        operator: Operator<T>,
    ) -> GExecution<(), Pairs<u32, T>, GBuffer<T>> {
        stock("group", move |graph, input| add_by_index(graph, self.groups, &operator, input, None))
    }

    /// [`totals`](Self::totals) on `((indices, values), output)`.
    pub fn totals_into<T: GStruct>(
        self,
        operator: Operator<T>,
    ) -> GExecution<(), (Pairs<u32, T>, GBuffer<T>), GBuffer<T>> {
        stock_into("group", move |graph, (input, output)| {
            add_by_index(graph, self.groups, &operator, input, Some(output))
        })
    }
}

/// Groups by any 32- or 64-bit key, from [`by_key`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ByKey(());

impl ByKey {
    /// On keys: the distinct keys, and how often each occurs.
    pub fn counts<K: Key>(self) -> GExecution<(), GBuffer<K>, Pairs<K, u32>> {
        stock("group", |graph, keys| keyed::add(graph, keys, &Counts, None))
    }

    /// [`counts`](Self::counts) on `(keys, output)`, whose output buffers must both be
    /// [counted](gexec::GBufferRegion::counted).
    pub fn counts_into<K: Key>(self) -> GExecution<(), (GBuffer<K>, Pairs<K, u32>), Pairs<K, u32>> {
        stock_into("group", |graph, (keys, output)| keyed::add(graph, keys, &Counts, Some(output)))
    }

    /// On `(keys, values)`: the distinct keys, and the total of each one's values. There must be at
    /// least as many values as keys.
    pub fn totals<K: Key, T: GStruct>(self, operator: Operator<T>) -> GExecution<(), Pairs<K, T>> {
        stock("group", move |graph, (keys, values)| {
            graph.require_len(values, keys)?;
            keyed::add(graph, keys, &Totals { operator: &operator, values }, None)
        })
    }

    /// [`totals`](Self::totals) on `(input, output)`, whose output buffers must both be
    /// [counted](gexec::GBufferRegion::counted).
    pub fn totals_into<K: Key, T: GStruct>(
        self,
        operator: Operator<T>,
    ) -> GExecution<(), (Pairs<K, T>, Pairs<K, T>), Pairs<K, T>> {
        stock_into("group", move |graph, ((keys, values), output)| {
            graph.require_len(values, keys)?;
            keyed::add(graph, keys, &Totals { operator: &operator, values }, Some(output))
        })
    }
}
