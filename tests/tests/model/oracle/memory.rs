//! Words of memory with their taint, and the views through which they are reached.

use std::collections::BTreeMap;
use std::ops::{BitOr, BitOrAssign, Range};

use super::{Defined, Undefined, require};
use crate::action::ARENA_WORDS;
use crate::script::Name;

/// Only this many words of an allocation are kept, so that a large capacity costs nothing.
const STORED_WORDS: usize = ARENA_WORDS;

/// A set of nodes, as one bit for each name.
pub(super) type Nodes = u128;

/// Stands for any cause of taint that no second run of a node is sure to cure.
pub(super) const NO_NODE: Nodes = 1 << Name::COUNT;

/// Stands for the overflow of the buffer itself, whose items are each right. It can end with any
/// clean write to that buffer.
pub(super) const TRUNCATION: Nodes = NO_NODE << 1;

/// Stands for any node whose taint stems from before a capacity was raised. It can end with any
/// clean write.
pub(super) const BEFORE_GROWTH: Nodes = NO_NODE << 2;

/// Stands for any node that a tainted flag has skipped. It can end when a clean flag skips a write.
pub(super) const SKIPPED_NODE: Nodes = NO_NODE << 3;

pub(super) fn node_set(name: Name) -> Nodes {
    1 << name.0
}

/// A lower and an upper bound on the nodes that have tainted something.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Taint {
    /// Follows the data word by word. Unless it is empty, a read has to fail.
    pub must: Nodes,
    /// Spreads by whole buffers. If it is empty, a read has to succeed.
    pub may: Nodes,
    /// The overflows of the current run from which `must` stems, as one bit for each.
    pub overflows: u64,
}

impl Taint {
    pub(super) fn only_may(self) -> Self {
        Self { may: self.may, ..Self::default() }
    }
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            must: self.must | other.must,
            may: self.may | other.may,
            overflows: self.overflows | other.overflows,
        }
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Word {
    /// `None` where the API lets it hold anything.
    pub value: Option<u32>,
    pub taint: Taint,
}

impl Word {
    pub(super) fn clean(value: u32) -> Self {
        Self { value: Some(value), taint: Taint::default() }
    }
}

/// What one wgpu buffer would be if no memory were shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Allocation {
    Owned(Name),
    CounterOf(Name),
    Arena(usize),
    RegionTransient(Name),
    Made { plan: Name, serial: usize },
    Tap(Name),
}

impl Allocation {
    /// Whether it keeps its contents between runs, so that no write to it can be culled.
    pub(super) fn is_persistent(self) -> bool {
        matches!(self, Self::Owned(_) | Self::CounterOf(_) | Self::Arena(_))
    }

    pub(super) fn at(self, word: usize) -> Address {
        Address { allocation: self, word }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub allocation: Allocation,
    pub word: usize,
}

impl Address {
    pub(super) fn offset(self, words: usize) -> Self {
        Self { word: self.word + words, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Length {
    /// `origin` is the handle whose length it follows, or `None` for a constant.
    Host { words: usize, origin: Option<Name> },
    /// A counter that nodes can change.
    Counted { counter: Address, item_words: usize },
    /// A copy of what a length on the GPU was when the view was made.
    Frozen(Address),
}

/// What `grow` enlarges after an overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Growth {
    Buffer(Name),
    Transient(Name),
    Impossible,
}

/// A buffer as one handle sees it. All sizes are in words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct View {
    pub start: Address,
    pub capacity: usize,
    pub length: Length,
    /// The region's handle whose memory this is, unless the graph made that memory.
    pub owner: Option<Name>,
    /// Tells the views from `fit` and `counted_by` from each other, and from their buffer.
    pub view_serial: Option<usize>,
    pub growth: Growth,
    /// The capacity follows another plan's result, and the API does not say when that changes.
    pub has_foreign_capacity: bool,
}

impl View {
    pub(super) fn new(start: Address, capacity: usize, length: Length) -> Self {
        Self {
            start,
            capacity,
            length,
            owner: None,
            view_serial: None,
            growth: Growth::Impossible,
            has_foreign_capacity: false,
        }
    }

    pub(super) fn allocation(&self) -> Allocation {
        self.start.allocation
    }

    pub(super) fn host_len(&self) -> Option<usize> {
        match self.length {
            Length::Host { words, .. } => Some(words),
            _ => None,
        }
    }

    pub(super) fn counter(&self) -> Option<Address> {
        match self.length {
            Length::Counted { counter, .. } => Some(counter),
            _ => None,
        }
    }

    /// The word that holds its length, if that is on the GPU.
    pub(super) fn length_address(&self) -> Option<Address> {
        match self.length {
            Length::Host { .. } => None,
            Length::Counted { counter: address, .. } | Length::Frozen(address) => Some(address),
        }
    }

    /// The words in each of the items that its counter counts.
    pub(super) fn item_words(&self) -> usize {
        match self.length {
            Length::Counted { item_words, .. } => item_words,
            _ => 1,
        }
    }

    /// The words that a use of the view can reach, as far as the host knows.
    pub(super) fn reach(&self) -> usize {
        self.host_len().unwrap_or(self.capacity)
    }
}

#[derive(Clone, Default)]
pub(super) struct Memory(BTreeMap<Allocation, Vec<Word>>);

impl Memory {
    pub(super) fn create(&mut self, allocation: Allocation, words: usize, value: Option<u32>) {
        let word = Word { value, ..Word::default() };
        self.0.insert(allocation, vec![word; words.min(STORED_WORDS)]);
    }

    /// Adds zeros, which may be taken for tainted if any of the earlier words may.
    pub(super) fn extend(&mut self, allocation: Allocation, words: usize) {
        let stored = self.0.entry(allocation).or_default();
        let taint = joined(stored).only_may();
        stored.resize(words.clamp(stored.len(), STORED_WORDS), Word { value: Some(0), taint });
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Allocation) -> bool) {
        self.0.retain(|&allocation, _| keep(allocation));
    }

    pub(super) fn note_growth(&mut self) {
        for Word { taint, .. } in self.0.values_mut().flatten() {
            // Whatever ends the taint from before growth also ends that of a skipped node.
            if taint.must & !SKIPPED_NODE != 0 {
                taint.must = BEFORE_GROWTH;
            }
        }
    }

    pub(super) fn word(&mut self, address: Address) -> Defined<&mut Word> {
        self.span(address, 0..1).first_mut().ok_or(Undefined)
    }

    /// Those of the words in `range` after `start` that are stored.
    pub(super) fn span(&mut self, start: Address, range: Range<usize>) -> &mut [Word] {
        let Some(words) = self.0.get_mut(&start.allocation) else { return &mut [] };
        let end = (start.word + range.end).min(words.len());
        &mut words[(start.word + range.start).min(end)..end]
    }

    pub(super) fn all_of(&mut self, allocation: Allocation) -> &mut [Word] {
        self.span(allocation.at(0), 0..STORED_WORDS)
    }

    /// The words within the capacity of `view`.
    pub(super) fn room_of(&mut self, view: &View) -> &mut [Word] {
        self.span(view.start, 0..view.capacity)
    }

    /// All of the buffer that `view` looks into, of which a cast can hide the last word.
    pub(super) fn buffer_behind(&mut self, view: &View) -> &mut [Word] {
        match view.allocation() {
            Allocation::Arena(_) => self.span(view.start, 0..view.capacity + view.item_words() - 1),
            allocation => self.all_of(allocation),
        }
    }

    /// The length of `view` in words. A counter past the capacity gives the capacity, tainted.
    pub(super) fn length(&mut self, view: &View) -> Defined<(usize, Taint)> {
        let Some(address) = view.length_address() else {
            return Ok((view.reach(), Taint::default()));
        };
        let Word { value, mut taint } = *self.word(address)?;
        let words = value.ok_or(Undefined)? as usize * view.item_words();
        if words > view.capacity {
            require(!view.has_foreign_capacity)?;
            taint |= Taint { must: NO_NODE, may: NO_NODE, overflows: 0 };
        }
        Ok((words.min(view.capacity), taint))
    }

    /// The first `len` words of `view`, and the taint of reading them.
    pub(super) fn read(&mut self, view: &View, len: usize) -> Defined<(Vec<Option<u32>>, Taint)> {
        let possible = self.possible_taint(view);
        let words = self.span(view.start, 0..len);
        require(words.len() == len)?;
        Ok((words.iter().map(|word| word.value).collect(), joined(words) | possible))
    }

    /// The taint that any use of the items of `view` may pick up.
    pub(super) fn possible_taint(&mut self, view: &View) -> Taint {
        joined(self.span(view.start, 0..view.reach())).only_may()
    }
}

fn joined(words: &[Word]) -> Taint {
    let mut taint = Taint::default();
    for word in words.iter().filter(|word| word.taint.must != 0 || word.taint.may != 0) {
        taint |= word.taint;
    }
    taint
}

/// Lets a read of `words` fail, on account of `nodes`.
pub(super) fn allow_taint(words: &mut [Word], nodes: Nodes) {
    words.iter_mut().for_each(|word| word.taint.may |= nodes);
}

/// Lets a read of `words` succeed, unless other nodes than `nodes` have tainted them.
pub(super) fn allow_cure(words: &mut [Word], nodes: Nodes) {
    for Word { taint, .. } in words {
        taint.must &= !nodes;
        if taint.must == 0 {
            taint.overflows = 0;
        }
    }
}

/// Makes a read of `words` succeed, unless other nodes than `nodes` may have tainted them.
pub(super) fn require_cure(words: &mut [Word], nodes: Nodes) {
    words.iter_mut().for_each(|word| word.taint.may &= !nodes);
}
