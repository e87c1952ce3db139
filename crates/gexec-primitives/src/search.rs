//! Binary searches for many needles in one sorted buffer.
//!
//! ```
//! use gexec::prelude::*;
//! use gexec::sort::Sort;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let (sorted, needles) = ([10, 20, 20, 30], [20, 5, 99]);
//! assert_eq!(search::lower_bound().apply(&gpu, (&sorted, &needles))?, [1, 0, 4]);
//! assert_eq!(search::upper_bound().apply(&gpu, (&sorted, &needles))?, [3, 0, 4]);
//! let downwards = search::by(Sort::new().descending()).lower_bound();
//! assert_eq!(downwards.apply(&gpu, (&[2.0, 1.0], &[1.5]))?, [1]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Keys compare as in a [sort](crate::sort). The needles can be in any order, although sorted ones
//! are faster. Keys that are not sorted give meaningless bounds, which are still at most their number.

use gexec::{GBuffer, GExecution, GProgram, Graph, Result};
use gexec_derive::GLayout;

use crate::sort::{Key, Order, Sort};
use crate::stock::{output_like, stock, stock_into};

/// On `(sorted, needles)`: how many of the ascending keys are less than each needle.
pub fn lower_bound<K: Key>() -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<u32>> {
    by(Sort::new()).lower_bound()
}

/// [`lower_bound`] on `((sorted, needles), output)`.
pub fn lower_bound_into<K: Key>()
-> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<u32>), GBuffer<u32>> {
    by(Sort::new()).lower_bound_into()
}

/// On `(sorted, needles)`: how many of the ascending keys are less than each needle, or equal to it.
pub fn upper_bound<K: Key>() -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<u32>> {
    by(Sort::new()).upper_bound()
}

/// [`upper_bound`] on `((sorted, needles), output)`.
pub fn upper_bound_into<K: Key>()
-> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<u32>), GBuffer<u32>> {
    by(Sort::new()).upper_bound_into()
}

/// Searches in keys that have the order which `sort` gives.
pub fn by(sort: Sort) -> Search {
    Search { sort }
}

/// A search in keys of some order, from [`by`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Search {
    sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bound {
    Lower,
    Upper,
}

#[derive(Clone, Copy, GLayout)]
struct Searching<K> {
    sorted: GBuffer<K>,
    needles: GBuffer<K>,
    output: GBuffer<u32>,
}

impl Search {
    /// On `(sorted, needles)`: how many keys come before each needle.
    pub fn lower_bound<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<u32>> {
        stock("search", move |graph, input| self.add(graph, Bound::Lower, input, None))
    }

    /// [`lower_bound`](Self::lower_bound) on `((sorted, needles), output)`.
    pub fn lower_bound_into<K: Key>(
        self,
    ) -> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<u32>), GBuffer<u32>> {
        stock_into("search", move |graph, (input, output)| {
            self.add(graph, Bound::Lower, input, Some(output))
        })
    }

    /// On `(sorted, needles)`: how many keys come before each needle, or equal it.
    pub fn upper_bound<K: Key>(self) -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<u32>> {
        stock("search", move |graph, input| self.add(graph, Bound::Upper, input, None))
    }

    /// [`upper_bound`](Self::upper_bound) on `((sorted, needles), output)`.
    pub fn upper_bound_into<K: Key>(
        self,
    ) -> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<u32>), GBuffer<u32>> {
        stock_into("search", move |graph, (input, output)| {
            self.add(graph, Bound::Upper, input, Some(output))
        })
    }

    fn add<K: Key>(
        self,
        graph: &mut Graph<'_>,
        bound: Bound,
        (sorted, needles): (GBuffer<K>, GBuffer<K>),
        given: Option<GBuffer<u32>>,
    ) -> Result<GBuffer<u32>> {
        let output = output_like(graph, given, needles)?;
        let program = Order::of::<K>(self.sort)?
            .declare_ordinals(GProgram::<(), Searching<K>>::builder("bounds"))
            .over(|_, layout| layout.output)
            .constant("IS_UPPER", bound == Bound::Upper)
            .each(gexec_shaders::search::BOUND)?;
        Ok(graph.add(program, Searching { sorted, needles, output })?.output)
    }
}
