//! Numbers of items, on the host or in a counter on the GPU.

use super::builtin::{self, Operands};
use super::control::Gate;
use super::node::Block;
use super::resources::{Buffer, View};
use super::values::{Input, word_of};
use super::{Graph, Value};
use crate::error::Result;
use crate::shader::Count;

/// `min(store[word], bound) * times / per`, at the time when a node runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GpuCount {
    pub(super) store: usize,
    pub(super) word: u32,
    pub(super) bound: Value,
    pub(super) times: u32,
    pub(super) per: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Amount {
    Host(Value),
    Gpu(GpuCount),
}

impl Amount {
    pub(super) fn key(self) -> Count {
        match self {
            Self::Host(_) => Count::Host,
            Self::Gpu(GpuCount { times, per, .. }) => Count::Gpu { times, per },
        }
    }

    /// What the host passes to a node: the amount itself, or the bound of its counter.
    pub(super) fn word(self) -> Value {
        match self {
            Self::Host(value) | Self::Gpu(GpuCount { bound: value, .. }) => value,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    Host(Value),
    /// A counter that programs may change.
    Counted {
        store: usize,
        word: u32,
    },
    /// What `source` was at `version` of its store. Nodes read `source` while it is unchanged,
    /// so the node that takes the snapshot is usually culled.
    Frozen {
        source: GpuCount,
        version: u64,
        snapshot: usize,
    },
}

/// A count, the version of its store, and the host's switch under which it was copied.
pub(super) type SnapshotKey = (GpuCount, u64, Value);

impl Graph<'_> {
    /// The length of `view`, now.
    pub(super) fn amount(&mut self, view: View) -> Amount {
        let Buffer { stride, capacity, length, .. } = self.buffer(view);
        let (times, per) = reduced(stride, view.stride);
        let (store, word) = match length {
            Length::Host(value) => return Amount::Host(self.out.values.scale(value, times, per)),
            Length::Counted { store, word } => (store, word),
            Length::Frozen { source, version, snapshot } => {
                let scaled =
                    rescaled(source, times, per).filter(|_| self.version(source.store) == version);
                if let Some(count) = scaled {
                    return Amount::Gpu(count);
                }
                (snapshot, 0)
            }
        };
        let bound = self.out.values.constant(capacity.min(u32::MAX.into()));
        Amount::Gpu(GpuCount { store, word, bound, times, per })
    }

    /// `amount * times / per`.
    pub(super) fn scaled(&mut self, amount: Amount, times: u32, per: u32) -> Result<Amount> {
        let (times, per) = reduced(times, per);
        Ok(match amount {
            Amount::Host(value) => Amount::Host(self.out.values.scale(value, times, per)),
            Amount::Gpu(count) => Amount::Gpu(match rescaled(count, times, per) {
                Some(count) => count,
                None => GpuCount {
                    store: self.snapshot(count)?,
                    word: 0,
                    bound: self.most(amount),
                    times,
                    per,
                },
            }),
        })
    }

    /// The most that `amount` can be in a run.
    pub(super) fn most(&mut self, amount: Amount) -> Value {
        match amount {
            Amount::Host(value) => value,
            Amount::Gpu(count) => self.out.values.scale(count.bound, count.times, count.per),
        }
    }

    /// One word of a store, as it is.
    pub(super) fn raw_count(&mut self, store: usize, word: u32) -> GpuCount {
        GpuCount { store, word, bound: self.out.values.constant(u32::MAX), times: 1, per: 1 }
    }

    /// A length that stays what `amount` is now.
    pub(super) fn frozen(&mut self, amount: Amount) -> Result<Length> {
        Ok(match amount {
            Amount::Host(value) => Length::Host(value),
            Amount::Gpu(source) => {
                let snapshot = self.snapshot(source)?;
                Length::Frozen { source, version: self.version(source.store), snapshot }
            }
        })
    }

    /// A store whose first word is what `count` is now. It is written under a closed gate too.
    pub(super) fn snapshot(&mut self, count: GpuCount) -> Result<usize> {
        self.snapshot_under(count, self.gate())
    }

    /// Like [`Self::snapshot`], for a node under `gate`: a clear runs under an outer one.
    pub(super) fn snapshot_under(&mut self, count: GpuCount, gate: Gate) -> Result<usize> {
        self.initialise(count.store)?;
        let key = (count, self.version(count.store), gate.host);
        if let Some(&snapshot) = self.snapshots.get(&key) {
            return Ok(snapshot);
        }
        let snapshot = self.scratch(4);
        let operands =
            Operands::new().count(self, Amount::Gpu(count)).store(snapshot).words([Value::ZERO]);
        self.add_builtin("keep length", &builtin::STORE_COUNT, operands, gate.host_only())?;
        self.snapshots.insert(key, snapshot);
        Ok(snapshot)
    }

    /// The words of a uniform, as values.
    pub(super) fn uniform_words(&mut self, block: &Block) -> Result<Vec<Value>> {
        let bytes = self.bytes_of(block)?;
        let value = |word| match *block {
            Block::Uniform(id) => {
                self.out.values.input(Input::UniformWord(id, word), word_of(&bytes, word))
            }
            _ => self.out.values.constant(word_of(&bytes, word)),
        };
        Ok((0..bytes.len() / 4).map(value).collect())
    }
}

/// `None` where two roundings are not the same as one.
fn rescaled(count: GpuCount, times: u32, per: u32) -> Option<GpuCount> {
    if count.per != 1 && times != 1 {
        return None;
    }
    let (times, per) = reduced(count.times.checked_mul(times)?, count.per.checked_mul(per)?);
    Some(GpuCount { times, per, ..count })
}

fn reduced(times: u32, per: u32) -> (u32, u32) {
    let (mut divisor, mut rest) = (times, per);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (times / divisor, per / divisor)
}
