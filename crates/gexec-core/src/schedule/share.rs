//! Gives transients whose lifetimes do not overlap the same buffer.
//!
//! They share whole buffers and not ranges of an arena, because wgpu tracks a buffer as a whole:
//! one dispatch could not read one range and write another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Lifetime, ResourceId, Resources, ScratchId, StepId, Steps};
use crate::base::arena::{Arena, Id};

/// The buffers behind a plan's scratch.
#[derive(Debug)]
pub(crate) struct Pool {
    /// Each buffer's bytes.
    pub(crate) sizes: Arena<ScratchId, u64>,
    /// For each resource, its buffer, if it is scratch and a step uses it.
    pub(crate) buffer_of: Arena<ResourceId, Option<ScratchId>>,
}

impl Pool {
    pub(crate) fn bytes(&self) -> u64 {
        self.sizes.values().sum()
    }
}

/// `timeline` gives each step with its time, which never falls. Steps with equal times may
/// overlap, so they share nothing.
pub(super) fn assign(
    steps: &Steps,
    resources: &Resources,
    timeline: impl Iterator<Item = (usize, StepId)> + Clone,
) -> Pool {
    let scratch_of = |step: StepId| {
        let used = steps[step].accesses.iter().map(|access| access.resource);
        used.filter(|&resource| resources[resource].lifetime == Lifetime::Scratch)
    };
    let mut last_use: Arena<ResourceId, usize> = Arena::filled(resources.len(), 0);
    for (time, step) in timeline.clone() {
        scratch_of(step).for_each(|resource| last_use[resource] = time);
    }

    let mut pool =
        Pool { sizes: Arena::default(), buffer_of: Arena::filled(resources.len(), None) };
    let mut busy_until: BTreeMap<usize, Vec<ScratchId>> = BTreeMap::new();
    let mut free: BTreeSet<(u64, ScratchId)> = BTreeSet::new();
    for (time, step) in timeline {
        while let Some(ended) = busy_until.first_entry().filter(|entry| *entry.key() < time) {
            free.extend(ended.remove().into_iter().map(|buffer| (pool.sizes[buffer], buffer)));
        }
        for resource in scratch_of(step) {
            if pool.buffer_of[resource].is_some() {
                continue;
            }
            let bytes = resources[resource].bytes;
            let buffer = take_similar(&mut free, bytes).unwrap_or_else(|| pool.sizes.push(0));
            pool.sizes[buffer] = pool.sizes[buffer].max(bytes);
            pool.buffer_of[resource] = Some(buffer);
            busy_until.entry(last_use[resource]).or_default().push(buffer);
        }
    }
    pool
}

/// The best fit, or else a smaller buffer to grow. A tiny transient never takes a huge buffer,
/// which the next huge one would then have to make again.
fn take_similar(free: &mut BTreeSet<(u64, ScratchId)>, bytes: u64) -> Option<ScratchId> {
    let [first, last] = [0, u32::MAX as usize].map(ScratchId::from_index);
    let within =
        |sizes: RangeInclusive<u64>| free.range((*sizes.start(), first)..=(*sizes.end(), last));
    let fit = within(bytes..=bytes.saturating_mul(4)).next();
    let chosen = *fit.or_else(|| within(bytes / 4..=bytes).next_back())?;
    free.remove(&chosen);
    Some(chosen.1)
}
