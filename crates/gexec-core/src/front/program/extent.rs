//! What a program runs over.

use crate::base::element::GStruct;
use crate::base::handle::texel::Format;
use crate::base::handle::{GBuffer, GLength, GTexture, GUniform, HandleId, TextureHandle};

/// How much work one dispatch has. Most come from a [`Domain`].
#[derive(Clone, Copy, Debug)]
pub struct Extent(pub(crate) ExtentKind);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExtentKind {
    /// Wide enough that no caller's number wraps before it is checked.
    Fixed([i128; 3]),
    Length(GLength),
    Uniform(HandleId),
    Texture(TextureHandle),
    Counter {
        counter: GBuffer<u32>,
        word: usize,
        most: GLength,
    },
    Workgroups([u32; 3]),
    Indirect {
        arguments: GBuffer<u32>,
        word: usize,
    },
}

impl Extent {
    /// As many items as `counter[word]` holds on the GPU, but no more than the host-known length
    /// `most`.
    pub fn counter(counter: GBuffer<u32>, word: usize, most: GLength) -> Self {
        Self(ExtentKind::Counter { counter, word, most })
    }

    /// Exactly these workgroups of a [whole shader](crate::ProgramBuilder::wgsl).
    pub fn workgroups(count: [u32; 3]) -> Self {
        Self(ExtentKind::Workgroups(count))
    }

    /// The workgroups of a [whole shader](crate::ProgramBuilder::wgsl) that the three words from
    /// `arguments[word]` on hold on the GPU. A count past the device's limit fails the run.
    pub fn indirect(arguments: GBuffer<u32>, word: usize) -> Self {
        Self(ExtentKind::Indirect { arguments, word })
    }
}

/// Something that a program can run over.
///
/// | Domain | Items |
/// | --- | --- |
/// | [`GBuffer`], [`GLength`] | its length, known to the host or to the GPU |
/// | a number, `[u32; 2]`, `[u32; 3]` | a grid that is fixed when the plan is compiled |
/// | [`GUniform`] of `u32`, `[u32; 2]` or `[u32; 3]` | a grid that can change between runs |
/// | [`GTexture`] | the texels of its first level; layers are a third dimension |
/// | [`Extent`] | as it says |
pub trait Domain {
    /// The grid's dimensions: 1, 2 or 3.
    const RANK: usize = 1;

    /// The amount of work.
    fn extent(&self) -> Extent;
}

impl Domain for Extent {
    fn extent(&self) -> Extent {
        *self
    }
}

impl Domain for GLength {
    fn extent(&self) -> Extent {
        Extent(ExtentKind::Length(*self))
    }
}

impl<T: GStruct> Domain for GBuffer<T> {
    fn extent(&self) -> Extent {
        self.length().extent()
    }
}

impl<F: Format, const D: usize> Domain for GTexture<F, D> {
    const RANK: usize = if F::LAYERS.is_some() { 3 } else { D };

    fn extent(&self) -> Extent {
        Extent(ExtentKind::Texture(self.untyped()))
    }
}

// `i32` is here because it is the type of a bare literal.
macro_rules! counts {
    ($($count:ty)*) => {$(
        impl Domain for $count {
            fn extent(&self) -> Extent {
                Extent(ExtentKind::Fixed([*self as i128, 1, 1]))
            }
        }
    )*};
}

counts!(u32 usize i32);

impl Domain for GUniform<u32> {
    fn extent(&self) -> Extent {
        Extent(ExtentKind::Uniform(self.id))
    }
}

macro_rules! grids {
    ($($rank:literal)*) => {$(
        impl Domain for [u32; $rank] {
            const RANK: usize = $rank;

            fn extent(&self) -> Extent {
                Extent(ExtentKind::Fixed([0, 1, 2].map(|axis| self.get(axis).map_or(1, |&n| n.into()))))
            }
        }

        impl Domain for GUniform<[u32; $rank]> {
            const RANK: usize = $rank;

            fn extent(&self) -> Extent {
                Extent(ExtentKind::Uniform(self.id))
            }
        }
    )*};
}

grids!(2 3);
