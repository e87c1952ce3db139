//! The stock programs whose outputs have shapes of their own. The model sees one word of each: a sum
//! of the output that depends on the place of every item.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gexec::Result;
use gexec::histogram::Histogram;
use gexec::prelude::*;

type Words = GBuffer<u32>;

/// A stock program, with the inputs that it gets from one buffer of items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Digest {
    Slices,
    TopK,
    Merge,
    UpperBound,
    Contains,
    Join,
    GroupByIndex,
    GroupByKey,
    WeightedHistogram,
    Partition,
    RunLengths,
    SegmentedSort,
    SegmentedArgmax,
    /// A gather, which runs in the loads of a reduction by offsets.
    SparseProduct,
}

use Digest::*;

impl Digest {
    pub(crate) const ALL: [Self; 14] = [
        Slices,
        TopK,
        Merge,
        UpperBound,
        Contains,
        Join,
        GroupByIndex,
        GroupByKey,
        WeightedHistogram,
        Partition,
        RunLengths,
        SegmentedSort,
        SegmentedArgmax,
        SparseProduct,
    ];

    pub(crate) fn add(self, graph: &mut Graph<'_>, items: Words) -> Result<Words> {
        let keys = graph.map::<u32>(items, "x % 7u")?;
        // Segments of three items, with empty ones between them. The last items are in none.
        let offsets = graph.map::<u32>(items, "i / 3u * 3u")?;
        let paired =
            |graph: &mut Graph<'_>, (a, b): (Words, Words)| graph.map2(a, b, "31u * x + y");
        let output: Words = match self {
            Slices => {
                let parts = (graph.add(slice(1..5), items)?, graph.add(take(2), items)?);
                graph.add(concat(), parts)?
            }
            TopK => {
                let best = graph.add(top_k::greatest(3).pairs(), (keys, items))?;
                paired(graph, best)?
            }
            Merge => {
                let sorted = graph.add(sort::keys(), items)?;
                graph.add(merge::keys(), (sorted, offsets))?
            }
            UpperBound => graph.add(search::upper_bound(), (offsets, keys))?,
            Contains => graph.add(join::contains(), (offsets, keys))?,
            Join => {
                let sides = (graph.add(take(4), keys)?, graph.add(take(5), keys)?);
                let pairs = graph.add(join::indices(4 * 5), sides)?;
                paired(graph, pairs)?
            }
            GroupByIndex => graph.add(group::by_index(5).totals(Operator::sum()), (keys, items))?,
            GroupByKey => {
                let totals = graph.add(group::by_key().totals(Operator::sum()), (keys, items))?;
                paired(graph, totals)?
            }
            WeightedHistogram => {
                graph.add(Histogram::new(5).weighted().by_index(), (keys, items))?
            }
            Partition => graph.add(partition("x % 3u == 0u"), items)?.0,
            RunLengths => {
                let runs = graph.add(runs::encode(), keys)?;
                paired(graph, runs)?
            }
            SegmentedSort => graph.add(sort::segmented().keys(), (items, offsets))?,
            SegmentedArgmax => graph.add(segmented::argmax(), (keys, offsets))?,
            SparseProduct => {
                let factors = graph.add(gather(), (items, keys))?;
                graph.add(segmented::sum().reduce_by_offsets(), (factors, offsets))?
            }
        };
        let weighted = graph.map::<u32>(output, "(x + 1u) * (2u * i + 1u)")?;
        graph.add(reduce::sum(), weighted)
    }

    /// The CPU twin of [`add`](Self::add).
    pub(crate) fn of(self, items: &[u32]) -> u32 {
        let keys = Vec::from_iter(items.iter().map(|x| x % 7));
        let offsets = Vec::from_iter((0..items.len() as u32).map(|at| at / 3 * 3));
        let segments = offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        let paired = |(a, b): (u32, u32)| a.wrapping_mul(31).wrapping_add(b);
        let mut pairs = Vec::from_iter(keys.iter().copied().zip(items.iter().copied()));
        let total_of = |key| sum(pairs.iter().filter(|pair| pair.0 == key).map(|pair| pair.1));
        let output: Vec<u32> = match self {
            Slices => items.iter().take(5).skip(1).chain(items.iter().take(2)).copied().collect(),
            TopK => {
                pairs.sort_by_key(|&(key, _)| Reverse(key));
                pairs.into_iter().take(3).map(paired).collect()
            }
            Merge => {
                let mut all = [items, &offsets].concat();
                all.sort_unstable();
                all
            }
            UpperBound => {
                keys.iter().map(|key| offsets.partition_point(|x| x <= key) as u32).collect()
            }
            Contains => offsets.iter().map(|x| u32::from(keys.contains(x))).collect(),
            Join => {
                let first = |most: u32| 0..most.min(keys.len() as u32);
                let all = first(4).flat_map(|left| first(5).map(move |right| (left, right)));
                all.filter(|&(a, b)| keys[a as usize] == keys[b as usize]).map(paired).collect()
            }
            GroupByIndex | WeightedHistogram => (0..5).map(total_of).collect(),
            GroupByKey => {
                let totals = BTreeMap::from_iter(keys.iter().map(|&key| (key, total_of(key))));
                totals.into_iter().map(paired).collect()
            }
            Partition => {
                let mut parts = items.to_vec();
                parts.sort_by_key(|x| x % 3 != 0);
                parts
            }
            RunLengths => {
                keys.chunk_by(|a, b| a == b).map(|run| paired((run[0], run.len() as u32))).collect()
            }
            SegmentedSort => {
                let mut sorted = items.to_vec();
                segments.for_each(|segment| sorted[segment].sort_unstable());
                sorted
            }
            SegmentedArgmax => {
                let firsts = segments.map(|segment| segment.min_by_key(|&at| Reverse(keys[at])));
                firsts.map(|first| first.map_or(u32::MAX, |at| at as u32)).collect()
            }
            SparseProduct => {
                let factor = |at: usize| items.get(keys[at] as usize).copied().unwrap_or(0);
                segments.map(|segment| sum(segment.map(factor))).collect()
            }
        };
        let weighted = output.into_iter().zip((1..).step_by(2));
        sum(weighted.map(|(x, weight)| x.wrapping_add(1).wrapping_mul(weight)))
    }
}

fn sum(items: impl Iterator<Item = u32>) -> u32 {
    items.fold(0, u32::wrapping_add)
}
