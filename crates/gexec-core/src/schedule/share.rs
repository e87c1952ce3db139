//! Gives transients whose lifetimes do not overlap the same buffer or texture.
//!
//! They share whole buffers and not ranges of an arena, because wgpu tracks a buffer as a whole:
//! one dispatch could not read one range and write another. wgpu cannot give the memory of one texture
//! to another, so only textures of equal format and shape share.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::{
    CycleRanges, Lifetime, ResourceId, Resources, ScratchId, ScratchTextureId, StepId, Steps, Write,
};
use crate::base::FastMap;
use crate::base::arena::{Arena, Id};
use crate::base::texture::TextureDesc;

/// The buffers and textures behind a plan's scratch.
#[derive(Debug)]
pub(crate) struct Pool {
    /// Each buffer's bytes.
    pub(crate) sizes: Arena<ScratchId, u64>,
    /// For each resource, its buffer, if it is scratch and a step uses it.
    pub(crate) buffer_of: Arena<ResourceId, Option<ScratchId>>,
    pub(crate) textures: Arena<ScratchTextureId, TextureDesc>,
    /// Like `buffer_of`, for the resources that are textures.
    pub(crate) texture_of: Arena<ResourceId, Option<ScratchTextureId>>,
}

impl Pool {
    pub(crate) fn bytes(&self) -> u64 {
        self.all_sizes().sum()
    }

    /// The bytes of each buffer, and then of each texture.
    pub(crate) fn all_sizes(&self) -> impl Iterator<Item = u64> {
        self.sizes.values().copied().chain(self.textures.values().map(TextureDesc::bytes))
    }

    /// The place of the memory of `resource` among [`all_sizes`](Self::all_sizes).
    pub(crate) fn index_of(&self, resource: ResourceId) -> Option<usize> {
        let texture = self.texture_of[resource].map(|texture| self.sizes.len() + texture.index());
        self.buffer_of[resource].map(Id::index).or(texture)
    }
}

/// `time` gives the time of each step, which never falls along `order`. Steps with equal times may
/// overlap, so they share nothing.
pub(super) fn assign(
    steps: &Steps,
    resources: &Resources,
    cycles: &CycleRanges,
    order: &[StepId],
    time: impl Fn(StepId) -> usize,
) -> Pool {
    let mut pool = Pool {
        sizes: Arena::default(),
        buffer_of: Arena::filled(resources.len(), None),
        textures: Arena::default(),
        texture_of: Arena::filled(resources.len(), None),
    };
    // The textures of each kind, by the last time at which each is in use.
    let mut textures: FastMap<TextureDesc, BTreeSet<(usize, ScratchTextureId)>> =
        FastMap::default();
    let mut busy_until: BTreeMap<usize, Vec<ScratchId>> = BTreeMap::new();
    let mut free: BTreeSet<(u64, ScratchId)> = BTreeSet::new();
    for (resource, Life { first, last, .. }) in lives(steps, resources, cycles, order, time) {
        if let Some(desc) = resources[resource].texture {
            let equal = textures.entry(desc).or_default();
            let is_free = equal.first().is_some_and(|&(until, _)| until < first);
            let free = if is_free { equal.pop_first() } else { None };
            let texture = free.map_or_else(|| pool.textures.push(desc), |(_, texture)| texture);
            equal.insert((last, texture));
            pool.texture_of[resource] = Some(texture);
            continue;
        }
        while let Some(ended) = busy_until.first_entry().filter(|entry| *entry.key() < first) {
            free.extend(ended.remove().into_iter().map(|buffer| (pool.sizes[buffer], buffer)));
        }
        let bytes = resources[resource].bytes;
        let buffer = take_similar(&mut free, bytes).unwrap_or_else(|| pool.sizes.push(0));
        pool.sizes[buffer] = pool.sizes[buffer].max(bytes);
        pool.buffer_of[resource] = Some(buffer);
        busy_until.entry(last).or_default().push(buffer);
    }
    pool
}

/// The times between which a resource needs its buffer.
struct Life {
    first: usize,
    last: usize,
    /// The position of its first use.
    first_position: usize,
}

/// The life of each scratch resource that is used, in the order in which they begin.
fn lives(
    steps: &Steps,
    resources: &Resources,
    cycles: &CycleRanges,
    order: &[StepId],
    time: impl Fn(StepId) -> usize,
) -> IndexMap<ResourceId, Life, foldhash::fast::RandomState> {
    let scratch_of = |step: StepId| {
        let accesses = steps[step].accesses.iter();
        accesses.filter(|access| resources[access.resource].lifetime == Lifetime::Scratch)
    };
    let mut lives = IndexMap::default();
    for (position, &step) in order.iter().enumerate() {
        let now = time(step);
        for access in scratch_of(step) {
            let new = Life { first: now, last: now, first_position: position };
            lives.entry(access.resource).or_insert(new).last = now;
        }
    }
    // What one turn of a cycle leaves to the next needs its buffer throughout the cycle.
    for range in cycles.iter() {
        let turn = &order[range.positions.clone()];
        let (start, end) = (time(turn[0]), time(turn[turn.len() - 1]));
        let mut seen = HashSet::new();
        let accesses = turn.iter().flat_map(|&step| scratch_of(step));
        for first_use in accesses.filter(|access| seen.insert(access.resource)) {
            let life: &mut Life = &mut lives[&first_use.resource];
            let is_made_anew = resources[first_use.resource].cycle_depth >= range.depth
                && range.positions.contains(&life.first_position);
            let is_overwritten = first_use.write == Write::Full && !first_use.reads;
            if !is_made_anew && !is_overwritten {
                (life.first, life.last) = (life.first.min(start), life.last.max(end));
            }
        }
    }
    lives.sort_by_key(|_, life| life.first);
    lives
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
