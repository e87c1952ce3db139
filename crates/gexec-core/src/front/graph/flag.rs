//! The conditions of gates and loops.

use std::ops::Not;

use super::tracer::Tracer;
use crate::base::error::Result;
use crate::base::handle::{GBuffer, GLength, GUniform, HandleId};
use crate::ir::{Amount, Condition, GpuCount, Subject};
use crate::trace::Builder;

/// A condition for [`Graph::when`](crate::Graph::when) and
/// [`Graph::repeat_until`](crate::Graph::repeat_until). `!flag` is its opposite.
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

    /// The condition that holds when this flag, an argument of the graph's `method`, is set.
    pub(super) fn condition(self, tracer: &mut Tracer<'_>, method: &str) -> Result<Condition> {
        let what = |builder: &Builder| format!("the flag of {}", builder.place(method));
        let subject = match self.kind {
            Kind::Word(words, word) => {
                let address = tracer.address(words, word, 1, &what)?;
                Subject::Number(Amount::Gpu(GpuCount::unbounded(
                    address,
                    &mut tracer.builder.ir.values,
                )))
            }
            Kind::Length(length) => {
                let view = tracer.view(length.id, length.stride, &what)?;
                Subject::Number(tracer.builder.fullness(view))
            }
            Kind::Uniform(id) => Subject::Number(Amount::Host(tracer.uniform_words(id, &what)?[0])),
            Kind::Fault => Subject::AnyFault,
        };
        Ok(Condition { subject, compared: 0, negated: !self.is_opposite })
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
