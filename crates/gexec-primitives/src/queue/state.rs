//! The words that describe a ring.

use bytemuck::{Pod, Zeroable};
use gexec::Atomic;
use gexec_derive::GStruct;

/// The word of [`State::counter`].
pub(super) const COUNTER_WORD: usize = 0;

/// All zeros is an empty queue of any capacity.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, GStruct)]
#[gexec(rename = "GQueueState")]
pub(super) struct State {
    /// The length that the graph sees. It is `len`, except between an overflow and its commit.
    counter: Atomic<u32>,
    len: u32,
    /// The slot of the oldest item.
    head: u32,
    /// The capacity at the last commit, where the items wrap round.
    wrap: u32,
    popped: u64,
    refused: u64,
    /// The tickets taken since the last commit.
    pushes: Atomic<u32>,
    pops: Atomic<u32>,
}

impl State {
    /// `len` items from slot 0 on.
    pub(super) fn holding(len: u32) -> Self {
        Self { counter: Atomic(len), len, ..Self::default() }
    }

    /// Empty, after `passed` items.
    pub(super) fn after(passed: u32, capacity: u32) -> Self {
        let head = passed.checked_rem(capacity).unwrap_or(0);
        Self { head, wrap: capacity, popped: passed.into(), ..Self::default() }
    }

    /// The items of `ring`, oldest first.
    pub(super) fn items<T>(&self, mut ring: Vec<T>) -> Vec<T> {
        // A program can reach these words, so they are not trusted.
        let wrap = ring.len().min(self.wrap as usize);
        ring[..wrap].rotate_left(wrap.min(self.head as usize));
        ring.truncate(self.len as usize);
        ring
    }

    pub(super) fn counts(&self) -> Counts {
        let Self { len, popped, refused, .. } = *self;
        Counts { len: len as usize, pushed: popped + u64::from(len), popped, refused }
    }
}

/// What a queue holds, and what it has done since it was made, cleared or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The items in it.
    pub len: usize,
    /// The pushes that it took.
    pub pushed: u64,
    /// The pops that gave an item.
    pub popped: u64,
    /// The pushes that found it full. One dispatch counts at most 2³¹ pushes.
    pub refused: u64,
}
