//! Runs of equal neighbours. After a [sort](crate::sort), each key has one run.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(runs::unique().apply(&gpu, &[5, 5, 2, 5])?, [5, 2, 5]);
//! assert_eq!(runs::encode().apply(&gpu, &[5, 5, 2, 5])?, (vec![5, 2, 5], vec![2, 1, 1]));
//! let ranges = runs::ranges(3).apply(&gpu, &[0, 0, 2])?;
//! assert_eq!(Vec::from_iter(ranges.iter().map(|key| key.start..key.end)), [0..2, 2..2, 2..3]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Keys can be of any type, and are equal when all their fields have the same bits. So a NaN equals
//! itself and `0.0` is not `-0.0`, as in a sort, and padding does not count. For another rule,
//! [`map`](gexec::Graph::map) the keys first, which costs no pass.
//!
//! The number of runs lives on the GPU, so the outputs of [`unique_into`] and [`encode_into`] must
//! be [counted](gexec::GBufferRegion::counted). To combine other values over the runs, see
//! [`reduce_by_key`](crate::segmented::Segmented::reduce_by_key).

mod ranges;

use gexec::{GBuffer, GExecution, GStruct, Graph, Result};
pub use ranges::{KeyRange, ranges, ranges_into};

use crate::marks::Marks;
use crate::operator::Operator;
use crate::sort::Pairs;
use crate::stock::{stock, stock_into};
use crate::tiles::is_wide;
use crate::{compact, segmented};

/// The first key of each run.
pub fn unique<K: GStruct>() -> GExecution<(), GBuffer<K>> {
    stock("unique", |graph, keys| add_unique(graph, keys, None))
}

/// [`unique`] on `(keys, output)`.
pub fn unique_into<K: GStruct>() -> GExecution<(), (GBuffer<K>, GBuffer<K>), GBuffer<K>> {
    stock_into("unique", |graph, (keys, output)| add_unique(graph, keys, Some(output)))
}

/// The run-length encoding: the first key and the length of each run.
pub fn encode<K: GStruct>() -> GExecution<(), GBuffer<K>, Pairs<K, u32>> {
    stock("encode runs", |graph, keys| add_encode(graph, keys, None))
}

/// [`encode`] on `(keys, (firsts, lengths))`.
pub fn encode_into<K: GStruct>() -> GExecution<(), (GBuffer<K>, Pairs<K, u32>), Pairs<K, u32>> {
    stock_into("encode runs", |graph, (keys, output)| add_encode(graph, keys, Some(output)))
}

fn add_unique<K: GStruct>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    given: Option<GBuffer<K>>,
) -> Result<GBuffer<K>> {
    if is_wide::<K>(graph) {
        let heads = Marks::flag_runs_of(graph, keys)?;
        return compact::add_marked(graph, keys, heads, given);
    }
    compact::add_marked(graph, keys, Marks::runs_of(keys), given)
}

pub(crate) fn add_encode<K: GStruct>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    given: Option<Pairs<K, u32>>,
) -> Result<Pairs<K, u32>> {
    let ones = graph.map(keys, "1u")?;
    segmented::add_by_key(graph, &Operator::sum(), (keys, ones), given)
}
