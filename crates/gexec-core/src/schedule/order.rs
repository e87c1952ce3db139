//! Chooses the order of the steps and the passes that hold them.
//!
//! Within a pass, wgpu puts a barrier before every dispatch that touches a buffer written earlier
//! in that pass, so interleaving independent chains gains nothing. But it batches the barriers
//! for each buffer's first use ahead of the pass. A wide level of the DAG in a pass of its own
//! therefore runs behind one barrier, at the price of the pass.

use std::cmp::Reverse;
use std::ops::Range;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::NodeIndex;

use super::{CycleRanges, Dag, Pool, ResourceId, Resources, Role, StepId, Steps, share};
use crate::base::arena::{Arena, Id};

/// The most passes in one submission. wgpu makes two of the back end's command buffers for each,
/// and on Metal it loses the device at 4,096 of those.
pub(crate) const MOST_PASSES: usize = 256;
/// What a pass costs, in barriers. Measured on an H100: about 12 µs against 2.5 µs.
const PASS_COST: usize = 5;
/// Ordering by level keeps more transients alive. It may use a quarter more, and this.
const MEMORY_ALLOWANCE: u64 = 16 << 20;

pub(super) fn choose(
    steps: &Steps,
    resources: &Resources,
    dag: &Dag,
    cycles: &CycleRanges,
) -> (Vec<StepId>, Vec<Range<usize>>, Pool) {
    let as_written = Vec::from_iter(steps.ids());
    let written_pool = share::assign(steps, resources, cycles, &as_written, |step| step.index());
    let one_pass = Vec::from_iter((steps.len() > 0).then_some(0..steps.len()));

    let (levels, runs) = (levels(steps, dag, cycles), cycles.runs());
    let mut by_level = as_written.clone();
    by_level.sort_by_key(|&step| levels[step]);
    let passes = passes_by_level(&by_level, &levels, &runs);
    let cost_of = |order, passes| cost(steps, resources, order, passes, &runs);
    if cost_of(&by_level, &passes) < cost_of(&as_written, &one_pass) {
        let pool = share::assign(steps, resources, cycles, &by_level, |step| levels[step]);
        if pool.bytes() <= written_pool.bytes() + written_pool.bytes() / 4 + MEMORY_ALLOWANCE {
            return (by_level, passes, pool);
        }
    }
    (as_written, one_pass, written_pool)
}

/// Each step as early as it can run, except preparations, which come as late as they can. None
/// passes the end of a cycle.
fn levels(steps: &Steps, dag: &Dag, cycles: &CycleRanges) -> Arena<StepId, usize> {
    let mut levels = Arena::filled(steps.len(), 0);
    let neighbours = |step: StepId, direction| {
        let nodes = dag.neighbors_directed(NodeIndex::new(step.index()), direction);
        nodes.map(|node| StepId::from_index(node.index()))
    };
    let (stretches, mut first_free) = (cycles.stretches(), 0);
    let mut last_levels = Vec::with_capacity(stretches.len());
    for stretch in &stretches {
        let lowest = first_free;
        for step in stretch.clone().map(StepId::from_index) {
            let after_others = neighbours(step, Incoming).map(|earlier| levels[earlier] + 1);
            levels[step] = after_others.fold(lowest, usize::max);
            first_free = first_free.max(levels[step] + 1);
        }
        last_levels.push(first_free - 1);
    }
    for (stretch, last_level) in stretches.into_iter().zip(last_levels).rev() {
        let backwards = stretch.rev().map(StepId::from_index);
        for step in backwards.filter(|&step| steps[step].role == Role::Prepare) {
            let latest = neighbours(step, Outgoing).map(|later| levels[later] - 1).min();
            levels[step] = latest.map_or(levels[step], |latest| latest.min(last_level));
        }
    }
    levels
}

/// The first level and each wide level start a pass, and narrow ones join the pass before them.
/// If that makes too many passes, only the widest levels start one, since they save most barriers.
fn passes_by_level(
    order: &[StepId],
    levels: &Arena<StepId, usize>,
    runs: &[usize],
) -> Vec<Range<usize>> {
    let mut wide_levels: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for level in order.chunk_by(|&a, &b| levels[a] == levels[b]) {
        if start > 0 && level.len() > PASS_COST + 1 {
            wide_levels.push(start..start + level.len());
        }
        start += level.len();
    }
    wide_levels.sort_by_key(|level| Reverse(level.len()));
    let mut spare_passes = MOST_PASSES - 1;
    wide_levels.retain(|level| {
        let fits = runs[level.start] <= spare_passes;
        if fits {
            spare_passes -= runs[level.start];
        }
        fits
    });

    let mut boundaries: Vec<usize> = wide_levels.iter().map(|level| level.start).collect();
    boundaries.extend([0, order.len()]);
    boundaries.sort_unstable();
    boundaries.dedup();
    boundaries.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The passes of a run, if each position runs as often as `runs` says.
pub(super) fn count_passes(passes: &[Range<usize>], runs: &[usize]) -> usize {
    passes.iter().map(|pass| if pass.start == 0 { 1 } else { runs[pass.start] }).sum()
}

/// The barriers that wgpu would emit within passes, and the price of the passes.
fn cost(
    steps: &Steps,
    resources: &Resources,
    order: &[StepId],
    passes: &[Range<usize>],
    runs: &[usize],
) -> usize {
    // For each resource: the pass of its last use, and whether that use wrote.
    let mut last_use: Arena<ResourceId, _> = Arena::filled(resources.len(), (usize::MAX, false));
    let mut cost = PASS_COST * count_passes(passes, runs);
    for (pass, range) in passes.iter().enumerate() {
        for position in range.clone() {
            let mut barrier = false;
            for access in &steps[order[position]].accesses {
                let (last_pass, wrote) =
                    std::mem::replace(&mut last_use[access.resource], (pass, access.writes()));
                barrier |= last_pass == pass && (wrote || access.writes());
            }
            cost += usize::from(barrier) * runs[position];
        }
    }
    cost
}
