//! The conditions of gates and loops.

use std::ops::Not;

use super::counts::Amount;
use super::resources::{Known, STATUS};
use super::{Graph, Value};
use crate::error::Result;
use crate::handle::{GBuffer, GLength, GUniform, HandleId};

/// A condition for [`Graph::when`] and [`Graph::repeat_until`]. `!flag` is its opposite.
///
/// | From | Set when | Decided by |
/// | --- | --- | --- |
/// | `GBuffer<u32>` | its first word is not zero | the GPU |
/// | [`Flag::word`] | that word is not zero | the GPU |
/// | [`GLength`] | the buffer is not empty | whoever knows the length |
/// | `GUniform<u32>` | it is not zero | the host, which records nothing under a closed gate |
/// | [`Flag::NO_OVERFLOW`] | nothing has overflowed so far | the GPU |
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    kind: Kind,
    /// The flag is set when its number is zero.
    is_opposite: bool,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Word(GBuffer<u32>, usize),
    Length(GLength),
    Uniform(HandleId),
    Fault,
}

impl Flag {
    /// Set while no buffer has overflowed or been too short in this run. Under it, a stage
    /// commits state only if what came before is whole.
    pub const NO_OVERFLOW: Self = Self { kind: Kind::Fault, is_opposite: true };

    /// Set when `words[word]` is not zero.
    pub fn word(words: GBuffer<u32>, word: usize) -> Self {
        Self { kind: Kind::Word(words, word), is_opposite: false }
    }

    /// Set when a buffer or a queue has no items.
    pub fn empty(items: impl Into<GLength>) -> Self {
        !Self::from(items.into())
    }

    pub(super) fn guards_against_faults(self) -> bool {
        matches!(self.kind, Kind::Fault) && self.is_opposite
    }
}

impl From<GBuffer<u32>> for Flag {
    fn from(words: GBuffer<u32>) -> Self {
        Self::word(words, 0)
    }
}

impl From<GLength> for Flag {
    fn from(length: GLength) -> Self {
        Self { kind: Kind::Length(length), is_opposite: false }
    }
}

impl From<GUniform<u32>> for Flag {
    fn from(uniform: GUniform<u32>) -> Self {
        Self { kind: Kind::Uniform(uniform.id), is_opposite: false }
    }
}

impl Not for Flag {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_opposite: !self.is_opposite, ..self }
    }
}

/// Holds if `(number == compared) != negated`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub(super) number: Amount,
    pub(super) compared: u32,
    pub(super) negated: bool,
}

impl Graph<'_> {
    /// `flag` as it is now.
    pub(super) fn condition(&mut self, flag: Flag, method: &str) -> Result<Condition> {
        let what = |graph: &Self| format!("the flag of {}", graph.place(method));
        let number = match flag.kind {
            Kind::Word(words, word) => {
                let (store, word) = self.word_of(words, word, 1, &what)?;
                Amount::Gpu(self.raw_count(store, word))
            }
            Kind::Length(length) => {
                let view = self.view(length.id, length.stride, &what)?;
                self.amount(view)
            }
            Kind::Uniform(id) => match self.resolve(id, &what)? {
                Known::Uniform(block) => Amount::Host(self.uniform_words(&block)?[0]),
                _ => unreachable!("a handle's type is its resource's"),
            },
            Kind::Fault => {
                // A copy, because the test of a loop also writes the status words.
                let any_fault = self.raw_count(STATUS, 0);
                let snapshot = self.snapshot(any_fault)?;
                Amount::Gpu(self.raw_count(snapshot, 0))
            }
        };
        Ok(Condition { number, compared: 0, negated: !flag.is_opposite })
    }

    /// Whether `condition` holds, as 0 or 1, if the host can tell.
    pub(super) fn decided(&mut self, condition: Condition) -> Option<Value> {
        let (Amount::Host(number), 0) = (condition.number, condition.compared) else { return None };
        let (a, b) = if condition.negated { (Value::ZERO, number) } else { (number, Value::ONE) };
        Some(self.out.values.less(a, b))
    }
}
