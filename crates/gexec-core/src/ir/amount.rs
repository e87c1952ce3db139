//! Numbers of items, which the host knows or a word on the GPU holds.

use super::{StoreId, Value, Values};
use crate::shader::Count;

/// One word of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address {
    pub(crate) store: StoreId,
    pub(crate) word: u32,
}

impl Address {
    pub(crate) fn start_of(store: StoreId) -> Self {
        Self { store, word: 0 }
    }
}

/// `min(word, bound) * times / per`, with the word as it is when the op that uses this runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GpuCount {
    pub(crate) address: Address,
    pub(crate) bound: Value,
    pub(crate) times: u32,
    pub(crate) per: u32,
}

impl GpuCount {
    pub(crate) fn new(address: Address, bound: Value) -> Self {
        Self { address, bound, times: 1, per: 1 }
    }

    /// The word at `address`, whatever it holds.
    pub(crate) fn unbounded(address: Address, values: &mut Values) -> Self {
        Self::new(address, values.constant(u32::MAX))
    }

    pub(crate) fn is_scaled(self) -> bool {
        (self.times, self.per) != (1, 1)
    }

    /// This count times `times / per`, or `None` where rounding twice differs from rounding once.
    pub(crate) fn scaled(self, times: u32, per: u32) -> Option<Self> {
        let (times, per) = lowest_terms(times, per);
        if self.per != 1 && times != 1 {
            return None;
        }
        let (times, per) = lowest_terms(self.times.checked_mul(times)?, self.per.checked_mul(per)?);
        Some(Self { times, per, ..self })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Amount {
    Host(Value),
    Gpu(GpuCount),
}

impl Amount {
    pub(crate) fn on_gpu(self) -> Option<GpuCount> {
        match self {
            Self::Host(_) => None,
            Self::Gpu(count) => Some(count),
        }
    }

    /// The most that it can be in a run.
    pub(crate) fn upper_bound(self, values: &mut Values) -> Value {
        match self {
            Self::Host(value) => value,
            Self::Gpu(count) => values.scale(count.bound, count.times, count.per),
        }
    }

    /// The lesser of this and one. A count on the GPU is taken before it is scaled.
    pub(crate) fn at_most_one(self, values: &mut Values) -> Self {
        match self {
            Self::Host(value) => Self::Host(values.min(value, Value::ONE)),
            Self::Gpu(count) => {
                Self::Gpu(GpuCount::new(count.address, values.min(count.bound, Value::ONE)))
            }
        }
    }

    /// How a generated shader gets it.
    pub(crate) fn key(self) -> Count {
        match self {
            Self::Host(_) => Count::Host,
            Self::Gpu(GpuCount { times, per, .. }) => Count::Gpu { times, per },
        }
    }

    /// What the host passes to a generated shader: the amount itself, or the bound of its word.
    pub(crate) fn parameter(self) -> Value {
        match self {
            Self::Host(value) | Self::Gpu(GpuCount { bound: value, .. }) => value,
        }
    }
}

/// The fraction `times / per` in lowest terms.
pub(super) fn lowest_terms(times: u32, per: u32) -> (u32, u32) {
    let divisor = greatest_common_divisor(times.into(), per.into()) as u32;
    (times / divisor, per / divisor)
}

pub(super) fn least_common_multiple(a: u64, b: u64) -> u64 {
    (a / greatest_common_divisor(a, b)).saturating_mul(b)
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
