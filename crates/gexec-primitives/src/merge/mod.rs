//! Stable merges of two sorted buffers.
//!
//! ```
//! use gexec::prelude::*;
//! use gexec::sort::Sort;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(merge::keys().apply(&gpu, (&[1, 4], &[2, 3, 5]))?, [1, 2, 3, 4, 5]);
//! let (a, b) = ((&[9, 7][..], &[0.1, 0.2][..]), (&[9][..], &[0.3][..]));
//! let downwards = merge::by(Sort::new().descending()).pairs();
//! assert_eq!(downwards.apply(&gpu, (a, b))?, (vec![9, 9, 7], vec![0.1, 0.3, 0.2]));
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! The result is that of a [sort](crate::sort) of `a` followed by `b`, so of equal keys those of `a`
//! come first. Keys that are not sorted give as many items, among which some may be repeated and
//! others missing.
//!
//! The method is the merge path of Green, McColl and Bader.

mod forms;
mod kernel;

use gexec::{GBuffer, GExecution, GStruct};

use crate::sort::{Key, Pairs, Sort};
use crate::stock::{stock, stock_into};

/// On `(a, b)`, which are both ascending: all their keys, ascending.
pub fn keys<K: Key>() -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<K>> {
    by(Sort::new()).keys()
}

/// [`keys`] on `((a, b), output)`.
pub fn keys_into<K: Key>() -> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<K>), GBuffer<K>> {
    by(Sort::new()).keys_into()
}

/// On `(a, b)`, whose keys are both ascending: all their keys, ascending, and their values.
pub fn pairs<K: Key, V: GStruct>() -> GExecution<(), (Pairs<K, V>, Pairs<K, V>), Pairs<K, V>> {
    by(Sort::new()).pairs()
}

/// [`pairs`] on `((a, b), output)`.
#[expect(clippy::type_complexity, reason = "the layout is clearest when it is spelled out")]
pub fn pairs_into<K: Key, V: GStruct>()
-> GExecution<(), ((Pairs<K, V>, Pairs<K, V>), Pairs<K, V>), Pairs<K, V>> {
    by(Sort::new()).pairs_into()
}

/// Merges keys that have the order which `sort` gives.
pub fn by(sort: Sort) -> Merge {
    Merge { sort }
}

/// A merge of keys in some order, from [`by`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Merge {
    sort: Sort,
}

impl Merge {
    /// On `(a, b)`: all their keys, in order.
    pub fn keys<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<K>> {
        stock("merge", move |graph, input| forms::keys(graph, self.sort, input, None))
    }

    /// [`keys`](Self::keys) on `((a, b), output)`.
    pub fn keys_into<K: Key>(
        self,
    ) -> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<K>), GBuffer<K>> {
        stock_into("merge", move |graph, (input, output)| {
            forms::keys(graph, self.sort, input, Some(output))
        })
    }

    /// On `(a, b)`: all their keys in order, and their values. Each side must have at least as many
    /// values as keys.
    pub fn pairs<K: Key, V: GStruct>(
        self,
    ) -> GExecution<(), (Pairs<K, V>, Pairs<K, V>), Pairs<K, V>> {
        stock("merge", move |graph, input| forms::pairs(graph, self.sort, input, None))
    }

    /// [`pairs`](Self::pairs) on `((a, b), output)`.
    #[expect(clippy::type_complexity, reason = "the layout is clearest when it is spelled out")]
    pub fn pairs_into<K: Key, V: GStruct>(
        self,
    ) -> GExecution<(), ((Pairs<K, V>, Pairs<K, V>), Pairs<K, V>), Pairs<K, V>> {
        stock_into("merge", move |graph, (input, output)| {
            forms::pairs(graph, self.sort, input, Some(output))
        })
    }
}
