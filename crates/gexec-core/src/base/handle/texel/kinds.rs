//! The kinds of 2-D texture that have several layers or several samples.

use std::marker::PhantomData;

use wgpu::TextureViewDimension;

use super::Format;
use super::sealed::Sealed;

/// A format with several layers: an [`Array`], a [`Cube`] or a [`CubeArray`].
pub trait Layered: Format {
    /// The format of one layer.
    type Layer: Format;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $layers:expr, $is_multisampled:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<F>(PhantomData<F>);

        impl<F: Format> Sealed for $name<F> {
            const LAYERS: Option<TextureViewDimension> = {
                assert!(
                    F::LAYERS.is_none() && !F::IS_MULTISAMPLED,
                    concat!("`", stringify!($name), "` takes a plain format")
                );
                $layers
            };
            const IS_MULTISAMPLED: bool = $is_multisampled;
        }

        impl<F: Format> Format for $name<F> {
            type Texel = F::Texel;
            const FORMAT: wgpu::TextureFormat = F::FORMAT;
        }
    )*};
}

kinds! {
    /// Layers of the format `F`, which programs see as a `texture_2d_array`.
    Array: Some(TextureViewDimension::D2Array), false;
    /// Six square layers of the format `F`, which programs see as a `texture_cube`. To store to it,
    /// take its [`layers`](crate::GTexture::layers).
    Cube: Some(TextureViewDimension::Cube), false;
    /// Any number of [cubes](Cube), which programs see as a `texture_cube_array`.
    CubeArray: Some(TextureViewDimension::CubeArray), false;
    /// Several samples of the format `F` for each texel, which programs see as a
    /// `texture_multisampled_2d`. Only a render pass can write it.
    Multisampled: None, true;
}

impl<F: Format> Layered for Array<F> {
    type Layer = F;
}

impl<F: Format> Layered for Cube<F> {
    type Layer = F;
}

impl<F: Format> Layered for CubeArray<F> {
    type Layer = F;
}
