//! Joins of the items with a table a hundredth as long. Both sides draw their keys at random from
//! as many as that table has rows, so an item has one match on average, and a third have none.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::data::spread_keys;

fn sides(items: usize) -> [Vec<u32>; 2] {
    let rows = items.div_ceil(100);
    [spread_keys(1, items, rows), spread_keys(2, rows, rows)]
}

pub(super) fn contains(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [keys, set] = sides(items);
    let members: HashSet<u32> = set.iter().copied().collect();
    let flags = keys.par_iter().map(|key| u32::from(members.contains(key))).collect();
    Workload::build(gpu, [keys, set], [flags], |graph, [keys, set]| {
        Ok([graph.add(join::contains(), (keys, set))?])
    })
}

pub(super) fn join(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [left, right] = sides(items);
    let mut rows_by_key: HashMap<u32, Vec<u32>> = HashMap::new();
    for (row, &key) in (0..).zip(&right) {
        rows_by_key.entry(key).or_default().push(row);
    }
    let matches_of = |(item, key): (usize, &u32)| {
        rows_by_key.get(key).into_iter().flatten().map(move |&row| (item as u32, row))
    };
    let matches: (Vec<u32>, Vec<u32>) =
        left.par_iter().enumerate().flat_map_iter(matches_of).unzip();
    let capacity = matches.0.len();
    Workload::build(gpu, [left, right], matches.into(), move |graph, [left, right]| {
        Ok(graph.add(join::indices(capacity), (left, right))?.into())
    })
}
