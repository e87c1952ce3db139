//! The compressed formats. Each needs one of wgpu's `TEXTURE_COMPRESSION_` features.

use wgpu::{AstcBlock, AstcChannel};

super::formats! {
    /// BC1 colour and alpha, in blocks of 4 × 4 texels.
    Bc1RgbaUnorm: [u8; 8];
    /// BC1 sRGB colour and alpha, in blocks of 4 × 4 texels.
    Bc1RgbaUnormSrgb: [u8; 8];
    /// BC2 colour and alpha, in blocks of 4 × 4 texels.
    Bc2RgbaUnorm: [u8; 16];
    /// BC2 sRGB colour and alpha, in blocks of 4 × 4 texels.
    Bc2RgbaUnormSrgb: [u8; 16];
    /// BC3 colour and alpha, in blocks of 4 × 4 texels.
    Bc3RgbaUnorm: [u8; 16];
    /// BC3 sRGB colour and alpha, in blocks of 4 × 4 texels.
    Bc3RgbaUnormSrgb: [u8; 16];
    /// BC4 with one channel from 0 to 1, in blocks of 4 × 4 texels.
    Bc4RUnorm: [u8; 8];
    /// BC4 with one channel from −1 to 1, in blocks of 4 × 4 texels.
    Bc4RSnorm: [u8; 8];
    /// BC5 with two channels from 0 to 1, in blocks of 4 × 4 texels.
    Bc5RgUnorm: [u8; 16];
    /// BC5 with two channels from −1 to 1, in blocks of 4 × 4 texels.
    Bc5RgSnorm: [u8; 16];
    /// BC6H with three unsigned floats, in blocks of 4 × 4 texels.
    Bc6hRgbUfloat: [u8; 16];
    /// BC6H with three signed floats, in blocks of 4 × 4 texels.
    Bc6hRgbFloat: [u8; 16];
    /// BC7 colour and alpha, in blocks of 4 × 4 texels.
    Bc7RgbaUnorm: [u8; 16];
    /// BC7 sRGB colour and alpha, in blocks of 4 × 4 texels.
    Bc7RgbaUnormSrgb: [u8; 16];
    /// ETC2 colour, in blocks of 4 × 4 texels.
    Etc2Rgb8Unorm: [u8; 8];
    /// ETC2 sRGB colour, in blocks of 4 × 4 texels.
    Etc2Rgb8UnormSrgb: [u8; 8];
    /// ETC2 colour and one bit of alpha, in blocks of 4 × 4 texels.
    Etc2Rgb8A1Unorm: [u8; 8];
    /// ETC2 sRGB colour and one bit of alpha, in blocks of 4 × 4 texels.
    Etc2Rgb8A1UnormSrgb: [u8; 8];
    /// ETC2 colour and alpha, in blocks of 4 × 4 texels.
    Etc2Rgba8Unorm: [u8; 16];
    /// ETC2 sRGB colour and alpha, in blocks of 4 × 4 texels.
    Etc2Rgba8UnormSrgb: [u8; 16];
    /// EAC with one channel from 0 to 1, in blocks of 4 × 4 texels.
    EacR11Unorm: [u8; 8];
    /// EAC with one channel from −1 to 1, in blocks of 4 × 4 texels.
    EacR11Snorm: [u8; 8];
    /// EAC with two channels from 0 to 1, in blocks of 4 × 4 texels.
    EacRg11Unorm: [u8; 16];
    /// EAC with two channels from −1 to 1, in blocks of 4 × 4 texels.
    EacRg11Snorm: [u8; 16];
}

macro_rules! astc_formats {
    ($($(#[$doc:meta])* $name:ident: $channel:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name<const W: u32, const H: u32> {}

        impl<const W: u32, const H: u32> super::sealed::Sealed for $name<W, H> {}

        impl<const W: u32, const H: u32> super::Format for $name<W, H> {
            type Texel = [u8; 16];
            const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Astc {
                block: astc_block(W, H),
                channel: AstcChannel::$channel,
            };
        }
    )*};
}

astc_formats! {
    /// ASTC colour and alpha, in blocks of `W` × `H` texels.
    AstcUnorm: Unorm;
    /// ASTC sRGB colour and alpha, in blocks of `W` × `H` texels.
    AstcUnormSrgb: UnormSrgb;
    /// ASTC floats, in blocks of `W` × `H` texels.
    AstcHdr: Hdr;
}

const fn astc_block(width: u32, height: u32) -> AstcBlock {
    match (width, height) {
        (4, 4) => AstcBlock::B4x4,
        (5, 4) => AstcBlock::B5x4,
        (5, 5) => AstcBlock::B5x5,
        (6, 5) => AstcBlock::B6x5,
        (6, 6) => AstcBlock::B6x6,
        (8, 5) => AstcBlock::B8x5,
        (8, 6) => AstcBlock::B8x6,
        (8, 8) => AstcBlock::B8x8,
        (10, 5) => AstcBlock::B10x5,
        (10, 6) => AstcBlock::B10x6,
        (10, 8) => AstcBlock::B10x8,
        (10, 10) => AstcBlock::B10x10,
        (12, 10) => AstcBlock::B12x10,
        (12, 12) => AstcBlock::B12x12,
        _ => panic!("ASTC has no block of this size; see `wgpu::AstcBlock`"),
    }
}
