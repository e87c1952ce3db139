//! The formats that are not compressed.

super::formats! {
    /// One `i8`.
    R8Sint: i8;
    /// One `i8` that shaders see as −1 to 1.
    R8Snorm: i8;
    /// One `u8`.
    R8Uint: u8;
    /// One `u8` that shaders see as 0 to 1.
    R8Unorm: u8;
    /// Two `i8`.
    Rg8Sint: [i8; 2];
    /// Two `i8` that shaders see as −1 to 1.
    Rg8Snorm: [i8; 2];
    /// Two `u8`.
    Rg8Uint: [u8; 2];
    /// Two `u8` that shaders see as 0 to 1.
    Rg8Unorm: [u8; 2];
    /// Four `i8`.
    Rgba8Sint: [i8; 4];
    /// Four `i8` that shaders see as −1 to 1.
    Rgba8Snorm: [i8; 4];
    /// Four `u8`.
    Rgba8Uint: [u8; 4];
    /// Four `u8` that shaders see as 0 to 1.
    Rgba8Unorm: [u8; 4];
    /// One half-precision float, which the host sees as its bits.
    R16Float: u16;
    /// One `i16`.
    R16Sint: i16;
    /// One `i16` that shaders see as −1 to 1. It needs the feature `TEXTURE_FORMAT_16BIT_NORM`.
    R16Snorm: i16;
    /// One `u16`.
    R16Uint: u16;
    /// One `u16` that shaders see as 0 to 1. It needs the feature `TEXTURE_FORMAT_16BIT_NORM`.
    R16Unorm: u16;
    /// Two half-precision floats, which the host sees as their bits.
    Rg16Float: [u16; 2];
    /// Two `i16`.
    Rg16Sint: [i16; 2];
    /// Two `i16` that shaders see as −1 to 1. It needs the feature `TEXTURE_FORMAT_16BIT_NORM`.
    Rg16Snorm: [i16; 2];
    /// Two `u16`.
    Rg16Uint: [u16; 2];
    /// Two `u16` that shaders see as 0 to 1. It needs the feature `TEXTURE_FORMAT_16BIT_NORM`.
    Rg16Unorm: [u16; 2];
    /// Four half-precision floats, which the host sees as their bits.
    Rgba16Float: [u16; 4];
    /// Four `i16`.
    Rgba16Sint: [i16; 4];
    /// Four `i16` that shaders see as −1 to 1. It needs the feature `TEXTURE_FORMAT_16BIT_NORM`.
    Rgba16Snorm: [i16; 4];
    /// Four `u16`.
    Rgba16Uint: [u16; 4];
    /// Four `u16` that shaders see as 0 to 1. It needs the feature `TEXTURE_FORMAT_16BIT_NORM`.
    Rgba16Unorm: [u16; 4];
    /// One `f32`. Filtering it needs the feature `FLOAT32_FILTERABLE`.
    R32Float: f32;
    /// One `i32`.
    R32Sint: i32;
    /// One `u32`.
    R32Uint: u32;
    /// Two `f32`. Filtering them needs the feature `FLOAT32_FILTERABLE`.
    Rg32Float: [f32; 2];
    /// Two `i32`.
    Rg32Sint: [i32; 2];
    /// Two `u32`.
    Rg32Uint: [u32; 2];
    /// Four `f32`. Filtering them needs the feature `FLOAT32_FILTERABLE`.
    Rgba32Float: [f32; 4];
    /// Four `i32`.
    Rgba32Sint: [i32; 4];
    /// Four `u32`.
    Rgba32Uint: [u32; 4];
    /// Four bytes that shaders see as 0 to 1, with the colours decoded from sRGB.
    Rgba8UnormSrgb: [u8; 4];
    /// Like [`Rgba8Unorm`], with blue first in memory. Storing needs the feature `BGRA8UNORM_STORAGE`.
    Bgra8Unorm: [u8; 4];
    /// Like [`Rgba8UnormSrgb`], with blue first in memory.
    Bgra8UnormSrgb: [u8; 4];
    /// Three unsigned floats with a shared exponent, packed into a word.
    Rgb9e5Ufloat: u32;
    /// Three integers of 10 bits and one of 2 bits, packed into a word.
    Rgb10a2Uint: u32;
    /// Like [`Rgb10a2Uint`], which shaders see as 0 to 1.
    Rgb10a2Unorm: u32;
    /// Three unsigned floats of 11, 11 and 10 bits, packed into a word.
    Rg11b10Ufloat: u32;
    /// One `u64`, for atomics. It needs the feature `TEXTURE_INT64_ATOMIC`.
    R64Uint: u64;
    /// A stencil byte. It also imports the stencil of a format with both depth and stencil.
    Stencil8: u8;
    /// A depth of 16 bits.
    Depth16Unorm: u16;
    /// A depth of at least 24 bits, which the host can neither read nor write.
    Depth24Plus: u32;
    /// [`Depth24Plus`] with a stencil. Programs see the depth.
    Depth24PlusStencil8: u32;
    /// A depth as `f32`, which the host can read but not write.
    Depth32Float: f32;
    /// [`Depth32Float`] with a stencil. Programs and the host see the depth.
    Depth32FloatStencil8: f32;
}
