//! Joins on equal keys. Neither side need be sorted.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let (left, right) = ([7, 5, 9], [9, 7, 7]);
//! assert_eq!(join::contains().apply(&gpu, (&left, &right))?, [1, 0, 1]);
//! let pairs = join::indices(100).apply(&gpu, (&left, &right))?;
//! assert_eq!(pairs, (vec![0, 0, 2], vec![1, 2, 0]));
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Keys are equal if they have the same bits, so a NaN equals itself and `0.0` is not `-0.0`. Pass the
//! indices to [`gather`](crate::gather()) for the columns of the joined rows, and the flags to
//! [`compact::flagged`](crate::compact::flagged) for the rows that have a match.
//!
//! The right side is [sorted](crate::sort) into a table in every run, and the left side is only read.
//! So the smaller side should be on the right.

mod pairs;
mod table;

use gexec::{GBuffer, GExecution, Graph, Result, Size};

use crate::sort::Key;
use crate::stock::{output_like, stock, stock_into};

/// On `(keys, set)`: 1 for each key that is in the set, and 0 for each other. The set can have a key
/// more than once.
pub fn contains<K: Key>() -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<u32>> {
    stock("contains", |graph, input| add_contains(graph, input, None))
}

/// [`contains`] on `((keys, set), flags)`.
pub fn contains_into<K: Key>()
-> GExecution<(), ((GBuffer<K>, GBuffer<K>), GBuffer<u32>), GBuffer<u32>> {
    stock_into("contains", |graph, (input, flags)| add_contains(graph, input, Some(flags)))
}

/// On `(left, right)`: `(left_indices, right_indices)` of all pairs of equal keys, ordered by the left
/// index and then by the right one.
///
/// There is room for `capacity` pairs. More are reported as overflow, which
/// [`GPlan::grow`](gexec::GPlan::grow) cures. A number that passes `u32::MAX` is reported as that.
pub fn indices<K: Key>(
    capacity: usize,
) -> GExecution<(), (GBuffer<K>, GBuffer<K>), (GBuffer<u32>, GBuffer<u32>)> {
    stock("join", move |graph, input| {
        let size = Size::counted(capacity);
        let outputs = (graph.uninit(size)?, graph.uninit(size)?);
        pairs::add(graph, input, outputs)
    })
}

/// [`indices`] on `((left, right), (left_indices, right_indices))`, whose outputs must be
/// [counted](gexec::GBufferRegion::counted).
#[expect(clippy::type_complexity, reason = "the layout is clearest when it is spelled out")]
pub fn indices_into<K: Key>() -> GExecution<
    (),
    ((GBuffer<K>, GBuffer<K>), (GBuffer<u32>, GBuffer<u32>)),
    (GBuffer<u32>, GBuffer<u32>),
> {
    stock_into("join", |graph, (input, outputs)| pairs::add(graph, input, outputs))
}

fn add_contains<K: Key>(
    graph: &mut Graph<'_>,
    (keys, set): (GBuffer<K>, GBuffer<K>),
    given: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let flags = output_like(graph, given, keys)?;
    table::flag_members(graph, keys, set, flags)?;
    Ok(flags)
}
