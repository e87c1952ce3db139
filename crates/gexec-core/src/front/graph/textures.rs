//! The methods of [`Graph`] that make, measure, copy and map textures.

use super::tracer::Resolved;
use super::{Graph, maps};
use crate::base::element::GStruct;
use crate::base::error::Result;
use crate::base::handle::texel::Format;
use crate::base::handle::{GBuffer, GTexture};
use crate::base::texture::{TextureDesc, TextureShape, TextureType};
use crate::front::program::Expression;
use crate::ir::TextureOperand;
use crate::trace::{Builder, textures};

impl Graph<'_> {
    /// A texture that the plan owns, whose texels read as zero until they are written, in every run.
    /// Programs must be able to store to its format, or render passes to draw to it.
    ///
    /// Transients of one format and shape share memory while their lifetimes do not meet. If the
    /// execution's result holds it, it has memory of its own, which is replaced when its shape changes.
    pub fn transient_texture<F: Format, const D: usize>(
        &mut self,
        shape: impl Into<TextureShape<D>>,
    ) -> Result<GTexture<F, D>> {
        let (ty, gpu) = (TextureType::of::<F, D>(), self.gpu());
        let desc = TextureDesc::new(ty, shape.into(), gpu.limits(), gpu.features())?;
        let store = textures::transient(&mut self.tracer.builder, desc)?;
        Ok(GTexture::new(self.tracer.add_handle(Resolved::Texture(store))))
    }

    /// The size of the first level of `texture`, and its levels, layers and samples. A change of shape
    /// builds the graph again, so transients that are sized by it follow a resize.
    pub fn texture_shape<F: Format, const D: usize>(
        &mut self,
        texture: GTexture<F, D>,
    ) -> Result<TextureShape<D>> {
        let TextureOperand { store, view, .. } = self.texture_argument(texture, "texture_shape")?;
        Ok(view.shape(self.tracer.builder.ir.stores[store].desc()))
    }

    /// Copies all levels and layers of `source` to `destination`, which must have the same shape.
    ///
    /// Under a gate that the GPU decides, programs must be able to store to `destination`.
    pub fn copy_texture<F: Format, const D: usize>(
        &mut self,
        source: GTexture<F, D>,
        destination: GTexture<F, D>,
    ) -> Result<()> {
        let source = self.texture_argument(source, "copy_texture")?;
        let destination = self.texture_argument(destination, "copy_texture")?;
        textures::copy(&mut self.tracer.builder, "copy", [source, destination])
    }

    /// Like [`map`](Self::map), for each texel of the first level of `texture`, with x fastest and
    /// layers slowest. `x` is what `textureLoad` gives: a `vec4`, or an `f32` for a depth.
    ///
    /// A program that reads the result loads the texels itself, so a histogram or a reduction of an
    /// image needs no copy.
    pub fn map_texture<U: GStruct, const D: usize>(
        &mut self,
        texture: GTexture<impl Format, D>,
        expression: impl Into<Expression>,
    ) -> Result<GBuffer<U>> {
        let inputs = [maps::add_texels(&mut self.tracer, texture.untyped())?];
        maps::add_map(&mut self.tracer, &inputs, &expression.into())
    }

    fn texture_argument<F: Format, const D: usize>(
        &mut self,
        texture: GTexture<F, D>,
        method: &str,
    ) -> Result<TextureOperand> {
        let what = |builder: &Builder| format!("a texture given to {}", builder.place(method));
        self.tracer.texture(texture.untyped(), &what)
    }
}
