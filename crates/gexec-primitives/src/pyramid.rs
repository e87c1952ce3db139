//! Mip pyramids: each level of a texture from the level before it.
//!
//! ```
//! use gexec::prelude::*;
//! use gexec::pyramid::Reduction;
//! use gexec::texel::R32Float;
//!
//! # let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
//! let image = region.texture::<R32Float, 2>([5, 1])?;
//! region.write_texture(image, &[1.0, 2.0, 9.0, 4.0, 5.0])?;
//! let maxima = pyramid::of::<R32Float, R32Float>(Reduction::Max);
//! let mut plan = maxima.compile(&mut region, &(), image)?;
//! plan.run(&mut region)?;
//! assert_eq!(region.read_texture(plan.output().level(1))?.wait()?, [9.0, 9.0]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! All levels span the same area, and a texel is made from all texels of the finer level that it
//! overlaps. Along an odd side those are three. So a minimum or a maximum is a true bound for the area
//! of its texel, and each level of means has the mean of the image.
//!
//! The layers of an [array](gexec::texel::Array) are reduced separately. For a cube, pass its
//! [`layers`](GTexture::layers). Which number a minimum or a maximum with NaN gives is unspecified.

use gexec::texel::Format;
use gexec::wgpu::{TextureAspect, TextureSampleType};
use gexec::{Domain, Error, GExecution, GProgram, GTexture, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::pyramid as wgsl;

use crate::stock::stock;

/// How a texel is made from those that it covers. Each channel is reduced separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Their mean, weighted by the area that it covers of each. It is not for formats of integers.
    Mean,
    /// The least of them.
    Min,
    /// The greatest of them.
    Max,
}

/// A new texture of the format `G` with all levels, whose first is a copy of the input's first.
///
/// Programs must be able to store to `G`. The input can be of any format with the same kind of
/// numbers, so a pyramid of depths is `of::<Depth32Float, R32Float>`.
pub fn of<F: Format, G: Format>(
    reduction: Reduction,
) -> GExecution<(), GTexture<F, 2>, GTexture<G, 2>> {
    stock("pyramid", move |graph, source: GTexture<F, 2>| {
        let shape = graph.texture_shape(source)?;
        let first = graph.cached(FirstLevel, first_level::<F, G>)?;
        let levels = graph.transient_texture(shape.with_all_levels())?;
        graph.add(first, (source.level(0), levels.level(0)))?;
        fill_levels(graph, reduction, levels)
    })
}

/// Writes all levels of a texture but its first, and gives that texture. Programs must be able to
/// store to its format.
pub fn in_place<F: Format>(reduction: Reduction) -> GExecution<(), GTexture<F, 2>> {
    stock("pyramid", move |graph, levels| fill_levels(graph, reduction, levels))
}

fn fill_levels<F: Format>(
    graph: &mut Graph<'_>,
    reduction: Reduction,
    levels: GTexture<F, 2>,
) -> Result<GTexture<F, 2>> {
    let halve = graph.cached(reduction, || halve::<F>(reduction))?;
    for level in 1..graph.texture_shape(levels)?.levels() {
        graph.add(&halve, Step { finer: levels.level(level - 1), coarser: levels.level(level) })?;
    }
    Ok(levels)
}

/// The key under which a graph caches [`first_level`].
#[derive(PartialEq, Eq, Hash)]
struct FirstLevel;

#[derive(GLayout)]
struct Step<F: Format> {
    finer: GTexture<F, 2>,
    coarser: GTexture<F, 2>,
}

impl<F: Format> Clone for Step<F> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

type Pair<F, G> = (GTexture<F, 2>, GTexture<G, 2>);

fn first_level<F: Format, G: Format>() -> Result<GProgram<(), Pair<F, G>>> {
    if Numbers::of::<F>() != Numbers::of::<G>() || is_layered::<F>() != is_layered::<G>() {
        let problem = "both must have floats, or signed or unsigned integers, and both or neither \
                       must be arrays";
        let what = format!("a pyramid of {:?} from {:?}", G::FORMAT, F::FORMAT);
        return Err(Error::invalid(what, problem));
    }
    let at = if is_layered::<F>() { "xyz.xy, xyz.z" } else { "xy" };
    let body = format!("textureStore(_1, {at}, vec4(textureLoad(_0, {at}, 0)));");
    GProgram::each("first", |textures: &Pair<F, G>| textures.1, &body)
}

fn halve<F: Format>(reduction: Reduction) -> Result<GProgram<(), Step<F>>> {
    let program = GProgram::builder("halve")
        .over(|_, step: &Step<F>| step.coarser)
        .constant("IS_LAYERED", is_layered::<F>())
        .constant("IS_MEAN", reduction == Reduction::Mean)
        .constant("IS_MINIMUM", reduction == Reduction::Min)
        .helpers(wgsl::HALVE);
    let program = match (Numbers::of::<F>(), reduction) {
        (Numbers::Floats, _) => program.alias::<[f32; 4]>("Texel"),
        (_, Reduction::Mean) => {
            let problem = "integers have no mean; use a format of floats or a normalised one";
            return Err(Error::invalid(format!("a pyramid of {:?}", F::FORMAT), problem));
        }
        (Numbers::Signed, _) => program.alias::<[i32; 4]>("Texel"),
        (Numbers::Unsigned, _) => program.alias::<[u32; 4]>("Texel"),
    };
    program.each(match is_layered::<F>() {
        true => "textureStore(coarser, xyz.xy, xyz.z, halved(xyz.xy, xyz.z));",
        false => "textureStore(coarser, xy, halved(xy, 0u));",
    })
}

fn is_layered<F: Format>() -> bool {
    <GTexture<F, 2> as Domain>::RANK == 3
}

/// What programs see in the texels of a format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbers {
    Floats,
    Signed,
    Unsigned,
}

impl Numbers {
    fn of<F: Format>() -> Self {
        match F::FORMAT.sample_type(Some(TextureAspect::DepthOnly), None) {
            Some(TextureSampleType::Sint) => Self::Signed,
            Some(TextureSampleType::Uint) => Self::Unsigned,
            _ => Self::Floats,
        }
    }
}
