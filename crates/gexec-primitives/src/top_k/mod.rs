//! The `k` greatest or least keys, in order, without sorting all of them.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let scores = [0.5, 2.0, -1.0, 2.0];
//! assert_eq!(top_k::greatest(3).keys().apply(&gpu, &scores)?, [2.0, 2.0, 0.5]);
//! assert_eq!(top_k::greatest(3).indices().apply(&gpu, &scores)?, [1, 3, 0]);
//! let worst = top_k::least(1).pairs().apply(&gpu, (&scores, &[10, 11, 12, 13]))?;
//! assert_eq!(worst, (vec![-1.0], vec![12]));
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! The result is the first `k` items of a stable [sort](crate::sort), or all items if there are fewer.
//! So equal keys are in the order of their indices, and floats have the order of [`f32::total_cmp`],
//! in which a positive NaN is the greatest.
//!
//! `k` is a number, or any other [`Size`]. The work and the scratch follow its capacity, so give a
//! [`Size::counter`] a tight bound.

mod forms;
mod select;
mod values;

use gexec::{GBuffer, GExecution, GStruct, Size};

use crate::sort::{Key, Pairs, Sort};
use crate::stock::{stock, stock_into};

/// The `k` greatest keys, descending.
pub fn greatest(k: impl Into<Size>) -> TopK {
    TopK { k: k.into(), sort: Sort::new().descending() }
}

/// The `k` least keys, ascending.
pub fn least(k: impl Into<Size>) -> TopK {
    TopK { k: k.into(), sort: Sort::new() }
}

/// A choice of keys, from [`greatest`] or [`least`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct TopK {
    k: Size,
    sort: Sort,
}

impl TopK {
    /// The chosen keys.
    pub fn keys<K: Key>(self) -> GExecution<(), GBuffer<K>> {
        stock("top k", move |graph, keys| forms::keys(graph, self, keys, None))
    }

    /// [`keys`](Self::keys) on `(input, output)`.
    pub fn keys_into<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<K>> {
        stock_into("top k", move |graph, (keys, output)| {
            forms::keys(graph, self, keys, Some(output))
        })
    }

    /// The chosen keys, and their values. There must be at least as many values as keys.
    pub fn pairs<K: Key, V: GStruct>(self) -> GExecution<(), Pairs<K, V>> {
        stock("top k", move |graph, input| forms::pairs(graph, self, input, None))
    }

    /// [`pairs`](Self::pairs) on `(input, output)`.
    pub fn pairs_into<K: Key, V: GStruct>(
        self,
    ) -> GExecution<(), (Pairs<K, V>, Pairs<K, V>), Pairs<K, V>> {
        stock_into("top k", move |graph, (input, output)| {
            forms::pairs(graph, self, input, Some(output))
        })
    }

    /// The indices of the chosen keys, in the keys' order.
    pub fn indices<K: Key>(self) -> GExecution<(), GBuffer<K>, GBuffer<u32>> {
        stock("top k", move |graph, keys| forms::indices(graph, self, keys, None))
    }

    /// [`indices`](Self::indices) on `(keys, indices)`.
    pub fn indices_into<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<u32>), GBuffer<u32>> {
        stock_into("top k", move |graph, (keys, output)| {
            forms::indices(graph, self, keys, Some(output))
        })
    }
}
