//! The hash table of a join, which is built with a sort and so needs no atomics.
//!
//! The *table* is the sorted hashes of the keys. The hash is a bijection, so the keys themselves are
//! not needed. The *directory* has the range of the table for each bucket, and one bucket for each
//! hash. A probe reads one entry of it and searches that range, which takes logarithmic time even if
//! all keys are in one bucket.
//!
//! The type `H` of a hash is `u32` or `u64`, whichever is as wide as the key.

use gexec::{Expression, GBuffer, GLayout, GProgram, GStruct, Graph, ProgramBuilder, Result};
use gexec_derive::GLayout;
use gexec_shaders::join as wgsl;

use crate::sort::{self, Key, Order, Sort};
use crate::stock::words_of;

/// Where the keys of the left side are on the right side.
pub(super) struct Matches {
    /// For each left key, the place of its first match in the table, and the number of its matches.
    pub(super) ranges: GBuffer<[u32; 2]>,
    /// The right index of each place in the table. They ascend among equal keys.
    pub(super) rows: GBuffer<u32>,
}

#[derive(Clone, Copy, GLayout)]
struct Listing<H> {
    table: GBuffer<H>,
    directory: GBuffer<[u32; 2]>,
}

#[derive(Clone, Copy, GLayout)]
struct Probing<H, T> {
    hashes: GBuffer<H>,
    table: GBuffer<H>,
    directory: GBuffer<[u32; 2]>,
    output: GBuffer<T>,
}

/// Writes to `flags` whether each key is in `set`.
pub(super) fn flag_members<K: Key>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    set: GBuffer<K>,
    flags: GBuffer<u32>,
) -> Result<()> {
    match words_of::<K>() {
        1 => flag_by_hash::<K, u32>(graph, keys, set, flags),
        _ => flag_by_hash::<K, u64>(graph, keys, set, flags),
    }
}

pub(super) fn matches<K: Key>(
    graph: &mut Graph<'_>,
    left: GBuffer<K>,
    right: GBuffer<K>,
) -> Result<Matches> {
    match words_of::<K>() {
        1 => match_by_hash::<K, u32>(graph, left, right),
        _ => match_by_hash::<K, u64>(graph, left, right),
    }
}

fn flag_by_hash<K: Key, H: Key>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    set: GBuffer<K>,
    flags: GBuffer<u32>,
) -> Result<()> {
    let hashes = hashes_of::<K, H>(graph, set)?;
    let table = graph.add(sort::keys(), hashes)?;
    probe(graph, keys, table, flags)
}

fn match_by_hash<K: Key, H: Key>(
    graph: &mut Graph<'_>,
    left: GBuffer<K>,
    right: GBuffer<K>,
) -> Result<Matches> {
    let hashes = hashes_of::<K, H>(graph, right)?;
    let indices = graph.map(hashes, "i")?;
    let (table, rows) = graph.add(sort::pairs(), (hashes, indices))?;
    let ranges = graph.uninit(left)?;
    probe(graph, left, table, ranges)?;
    Ok(Matches { ranges, rows })
}

fn hashes_of<K: Key, H: Key>(graph: &mut Graph<'_>, keys: GBuffer<K>) -> Result<GBuffer<H>> {
    let hash = match words_of::<K>() {
        1 => "hash_of_word(bitcast<u32>(x))",
        _ => "hash_of_pair(x)",
    };
    graph.map(keys, Expression::new(hash).helpers(wgsl::HASH))
}

/// Makes the directory and looks up each key. `T` is `u32` for flags, and `[u32; 2]` for ranges.
fn probe<K: Key, H: Key, T: GStruct>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    table: GBuffer<H>,
    output: GBuffer<T>,
) -> Result<()> {
    let directory = graph.uninit(table)?;
    let listing = builder::<H, Listing<H>>("directory")?
        .over(|_, layout| layout.directory)
        .each(wgsl::DIRECTORY)?;
    graph.add(listing, Listing { table, directory })?;

    let hashes = hashes_of(graph, keys)?;
    let probing = builder::<H, Probing<H, T>>("probe")?
        .over(|_, layout| layout.output)
        .constant("FINDS_RANGES", words_of::<T>() == 2)
        .each(wgsl::PROBE)?;
    graph.add(probing, Probing { hashes, table, directory, output }).map(drop)
}

fn builder<H: Key, L: GLayout>(name: &str) -> Result<ProgramBuilder<(), L>> {
    let order = Order::of::<H>(Sort::new())?;
    Ok(order.declare_ordinals(GProgram::builder(name)).helpers(wgsl::BUCKETS))
}
