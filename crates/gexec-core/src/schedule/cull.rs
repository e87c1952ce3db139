//! Finds the steps whose writes can be seen.

use std::collections::HashSet;

use super::{CycleRanges, Lifetime, ResourceId, Resources, Role, StepId, Steps, Write};
use crate::base::arena::{Arena, Id};

/// Whether each step is live. This is a backward liveness analysis.
///
/// What a cycle needs at its start is also needed at its end, for the next turn. So the analysis is
/// repeated until it finds no more of that.
pub(crate) fn live_steps(
    steps: &Steps,
    resources: &Resources,
    cycles: &CycleRanges,
) -> Arena<StepId, bool> {
    let mut back_edges = Vec::from_iter(cycles.iter().map(|range| {
        let within = range.positions.clone().map(StepId::from_index);
        let accesses = within.flat_map(|step| &steps[step].accesses);
        let written = accesses.filter(|access| access.writes()).map(|access| access.resource);
        BackEdge { written: written.collect(), needed: Vec::new() }
    }));
    let found = |edges: &[BackEdge]| edges.iter().map(|edge| edge.needed.len()).sum::<usize>();
    loop {
        let found_before = found(&back_edges);
        let is_live = walk_backwards(steps, resources, cycles, &mut back_edges);
        if found(&back_edges) == found_before {
            return is_live;
        }
    }
}

/// The resources that a cycle writes, by whether its next turn is known to need them.
struct BackEdge {
    written: HashSet<ResourceId>,
    needed: Vec<ResourceId>,
}

fn walk_backwards(
    steps: &Steps,
    resources: &Resources,
    cycles: &CycleRanges,
    back_edges: &mut [BackEdge],
) -> Arena<StepId, bool> {
    // The cycles that start and end with each step, as indices of `back_edges`.
    let mut starting = vec![Vec::new(); steps.len()];
    let mut ending = starting.clone();
    for (index, range) in cycles.iter().enumerate() {
        starting[range.positions.start].push(index);
        ending[range.positions.end - 1].push(index);
    }
    // Whether a later step, or the application, sees what the resource holds at this point.
    let mut is_needed: Arena<ResourceId, bool> =
        resources.values().map(|resource| resource.lifetime != Lifetime::Scratch).collect();
    let mut is_live = Arena::filled(steps.len(), false);
    // The walk meets the companions that follow a step before it knows whether that step is live.
    let mut later_companions: Arena<StepId, Vec<StepId>> = Arena::filled(steps.len(), Vec::new());
    for (id, step) in steps.iter().rev() {
        for &cycle in &ending[id.index()] {
            back_edges[cycle].needed.iter().for_each(|&resource| is_needed[resource] = true);
        }
        is_live[id] = match step.role {
            Role::Accompany(earlier) if earlier < id => {
                later_companions[earlier].push(id);
                false
            }
            Role::Accompany(later) => is_live[later],
            _ => step.accesses.iter().any(|access| access.writes() && is_needed[access.resource]),
        };
        if is_live[id] {
            for &companion in &later_companions[id] {
                is_live[companion] = true;
                for access in steps[companion].accesses.iter().filter(|access| access.reads) {
                    is_needed[access.resource] = true;
                }
            }
            for access in &step.accesses {
                let is_transient = resources[access.resource].lifetime != Lifetime::Persistent;
                if access.write == Write::Full && is_transient {
                    is_needed[access.resource] = false;
                }
            }
            for access in step.accesses.iter().filter(|access| access.reads) {
                is_needed[access.resource] = true;
            }
        }
        for &cycle in &starting[id.index()] {
            let BackEdge { written, needed } = &mut back_edges[cycle];
            needed.extend(written.extract_if(|&resource| is_needed[resource]));
        }
    }
    is_live
}
