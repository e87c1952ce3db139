//! The sizes of transients.

use std::ops::{Add, Div, Mul, Sub};

use super::tracer::Tracer;
use crate::base::element::GStruct;
use crate::base::error::{Error, Result};
use crate::base::handle::texel::Format;
use crate::base::handle::{GBuffer, GLength, GTexture, TextureHandle};
use crate::trace::Builder;
use crate::trace::arithmetic::{self, Items, Operation};

/// The size of a graph's [transient](crate::Graph::transient).
///
/// | From | Length | Capacity |
/// | --- | --- | --- |
/// | a `usize` | that number | the same |
/// | a [`GBuffer`] or [`GLength`] | as that has now, on the host or on the GPU | as that has |
/// | a [`GTexture`] | the texels of its first level, in all layers | the same |
/// | [`Size::counter`] | a word on the GPU, as it is now | as given |
/// | `a + b`, `a * b`, `a / n`, [`div_ceil`](Self::div_ceil), [`min`](Self::min) | that of the lengths | that of the capacities |
/// | `a - b` | that of the lengths, or 0 if `b` is greater | that of `a`, less `b` if `b` is a number |
/// | [`Size::counted`], [`to_counted`](Self::to_counted) | 0, until a program changes it | as given |
///
/// ```
/// # use gexec_core::*;
/// let corners = GExecution::build(|graph, _, [quads, triangles]: [GBuffer<u32>; 2]| {
///     graph.transient::<u32>(Size::from(quads) * 4 + Size::from(triangles) * 3)
/// });
/// # let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
/// let layout = [region.buffer(5)?, region.buffer(2)?];
/// let mut plan = corners.compile(&mut region, &(), layout)?;
/// plan.run(&mut region)?;
/// assert_eq!(region.read(plan.output())?.wait()?.len(), 26);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// The formula in postfix order.
    terms: [Term; MOST_TERMS],
    len: usize,
    pub(super) is_counted: bool,
    /// What is wrong with it. The operators cannot fail, so the graph reports this.
    flaw: Option<&'static str>,
}

/// Eight numbers with the operators between them.
const MOST_TERMS: usize = 15;

#[derive(Clone, Copy, Debug)]
enum Term {
    Fixed(usize),
    Length(GLength),
    Texels(TextureHandle),
    Counter { counter: GBuffer<u32>, word: usize, most: usize },
    Apply(Operation),
    Divide(u32),
}

impl Size {
    /// Empty, with room for `capacity` items and a length on the GPU that programs change.
    /// [`GPlan::grow`](crate::GPlan::grow) raises the capacity after an overflow, and
    /// [`GPlan::reserve`](crate::GPlan::reserve) before one.
    pub fn counted(capacity: usize) -> Self {
        Self::from(capacity).to_counted()
    }

    /// The number that `counter[word]` holds on the GPU where this size is used, but at most `most`.
    pub fn counter(counter: GBuffer<u32>, word: usize, most: usize) -> Self {
        Self::of(Term::Counter { counter, word, most })
    }

    /// Like [`counted`](Self::counted), with the capacity of this size.
    #[must_use]
    pub fn to_counted(self) -> Self {
        Self { is_counted: true, ..self }
    }

    /// This size divided by `divisor`, rounded up. `/` rounds down.
    #[must_use]
    pub fn div_ceil(self, divisor: usize) -> Self {
        (self + divisor.saturating_sub(1)) / divisor
    }

    /// The lesser of this size and `other`.
    #[must_use]
    pub fn min(self, other: impl Into<Self>) -> Self {
        self.combined(Operation::Min, other.into())
    }

    fn of(term: Term) -> Self {
        Self { terms: [term; MOST_TERMS], len: 1, is_counted: false, flaw: None }
    }

    fn with_flaw(self, flaw: &'static str) -> Self {
        Self { flaw: self.flaw.or(Some(flaw)), ..self }
    }

    fn followed_by(mut self, terms: &[Term]) -> Self {
        if self.is_counted {
            return self.with_flaw(COUNTED_OPERAND);
        }
        let Some(room) = self.terms.get_mut(self.len..self.len + terms.len()) else {
            let flaw = "its formula has more than eight numbers; make a transient for a part of \
                        it, and use the length of that";
            return self.with_flaw(flaw);
        };
        room.copy_from_slice(terms);
        Self { len: self.len + terms.len(), ..self }
    }

    fn combined(self, operation: Operation, other: Self) -> Self {
        match other.flaw.or(other.is_counted.then_some(COUNTED_OPERAND)) {
            Some(flaw) => self.with_flaw(flaw),
            None => {
                self.followed_by(&other.terms[..other.len]).followed_by(&[Term::Apply(operation)])
            }
        }
    }

    /// The length and the capacity that it has at this point of the graph.
    pub(super) fn evaluate(self, tracer: &mut Tracer<'_>) -> Result<Items> {
        let what = |builder: &Builder| format!("the size given to {}", builder.place("transient"));
        if let Some(flaw) = self.flaw {
            return Err(Error::invalid(what(&tracer.builder), flaw));
        }
        let mut stack = Vec::with_capacity(self.len);
        for &term in &self.terms[..self.len] {
            let mut pop = || stack.pop().expect("an operator follows its operands");
            let items = match term {
                Term::Fixed(count) => Items::fixed(&mut tracer.builder, count as u64),
                Term::Length(length) => {
                    let view = tracer.view(length.id, length.stride, &what)?;
                    match self.is_counted {
                        true => {
                            let capacity = tracer.builder.capacity(view);
                            Items::fixed(&mut tracer.builder, capacity)
                        }
                        false => Items::of(&mut tracer.builder, view),
                    }
                }
                Term::Texels(handle) => {
                    let texture = tracer.texture(handle, &what)?;
                    Items::of_texels(&mut tracer.builder, texture)
                }
                Term::Counter { counter, word, most } => {
                    let counter = tracer.address(counter, word, 1, &what)?;
                    let most = u32::try_from(most).unwrap_or(u32::MAX);
                    Items::counted_at(&mut tracer.builder, counter, most)
                }
                Term::Apply(operation) => {
                    let (second, first) = (pop(), pop());
                    arithmetic::apply(&mut tracer.builder, operation, [first, second])?
                }
                Term::Divide(divisor) => arithmetic::divide(&mut tracer.builder, pop(), divisor),
            };
            stack.push(items);
        }
        Ok(stack[0])
    }
}

const COUNTED_OPERAND: &str =
    "a counted size has no length to compute with; call `to_counted` on the whole formula";

impl<S: Into<Size>> Add<S> for Size {
    type Output = Self;

    fn add(self, other: S) -> Self {
        self.combined(Operation::Add, other.into())
    }
}

impl<S: Into<Size>> Sub<S> for Size {
    type Output = Self;

    fn sub(self, other: S) -> Self {
        self.combined(Operation::Subtract, other.into())
    }
}

impl<S: Into<Size>> Mul<S> for Size {
    type Output = Self;

    fn mul(self, other: S) -> Self {
        self.combined(Operation::Multiply, other.into())
    }
}

impl Div<usize> for Size {
    type Output = Self;

    fn div(self, divisor: usize) -> Self {
        match u32::try_from(divisor) {
            Ok(divisor @ 1..) => self.followed_by(&[Term::Divide(divisor)]),
            _ => self.with_flaw("a divisor must be from 1 to `u32::MAX`"),
        }
    }
}

impl From<usize> for Size {
    fn from(len: usize) -> Self {
        Self::of(Term::Fixed(len))
    }
}

impl From<GLength> for Size {
    fn from(length: GLength) -> Self {
        Self::of(Term::Length(length))
    }
}

impl<T: GStruct> From<GBuffer<T>> for Size {
    fn from(buffer: GBuffer<T>) -> Self {
        buffer.length().into()
    }
}

impl<F: Format, const D: usize> From<GTexture<F, D>> for Size {
    fn from(texture: GTexture<F, D>) -> Self {
        Self::of(Term::Texels(texture.untyped()))
    }
}
