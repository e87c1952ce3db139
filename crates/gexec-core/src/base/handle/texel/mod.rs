//! The formats of a [`GTexture`](crate::GTexture), under wgpu's names.
//!
//! A format alone is a plain texture. [`Array`], [`Cube`], [`CubeArray`] and [`Multisampled`] wrap a
//! format for the other kinds of 2-D texture, as in `GTexture<Array<Depth32Float>, 2>`.
//!
//! Programs can sample every format. On every device they can store to those with four channels of 8
//! or 16 bits, except sRGB, BGRA and 16-bit normalised ones, and to those with channels of 32 bits.

mod compressed;
mod kinds;
mod plain;

use bytemuck::Pod;
pub use compressed::*;
pub use kinds::{Array, Cube, CubeArray, Layered, Multisampled};
pub use plain::*;

pub(crate) mod sealed {
    pub trait Sealed {
        /// How shaders see the layers, if the texture has any.
        const LAYERS: Option<wgpu::TextureViewDimension> = None;
        const IS_MULTISAMPLED: bool = false;
    }
}

/// A texture format. It is implemented by the types of this module alone.
pub trait Format: sealed::Sealed + 'static {
    /// One texel as the host reads and writes it, or one block of a compressed format.
    type Texel: Pod + Send + Sync;
    /// wgpu's name for the format.
    const FORMAT: wgpu::TextureFormat;
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident: $texel:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl super::sealed::Sealed for $name {}

        impl super::Format for $name {
            type Texel = $texel;
            const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::$name;
        }
    )*};
}

use formats;
