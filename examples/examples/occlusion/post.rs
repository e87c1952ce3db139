//! From the light that was drawn to the picture: auto-exposure, bloom and tone mapping.

use std::ops::Range;

use gexec::prelude::*;
use gexec::pyramid::Reduction;
use gexec::texel::{Rgba8Unorm, Rgba16Float};
use gexec::{Result, TextureShape};

type Light = GTexture<Rgba16Float, 2>;

/// The histogram's bins, and the base-2 logarithms of luminance that they span.
const BINS: u32 = 64;
const STOPS: Range<f32> = -12.0..4.0;

/// The first level of `light` is what was drawn, and bloom writes the others.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct Film {
    pub(crate) light: Light,
    pub(crate) linear: GSampler,
    pub(crate) picture: GTexture<Rgba8Unorm, 2>,
}

#[derive(Clone, Copy, GLayout)]
struct Meter {
    counts: GBuffer<u32>,
    exposure: GBuffer<f32>,
}

#[derive(Clone, Copy, GLayout)]
struct Spread {
    light: Light,
    coarser: Light,
    linear: GSampler,
    glow: Light,
}

#[derive(Clone, Copy, GLayout)]
struct ToneMap {
    #[gexec(flatten)]
    film: Film,
    coarser: Light,
    exposure: GBuffer<f32>,
}

/// `shape` with the levels that bloom needs.
pub(crate) fn with_bloom_levels(shape: TextureShape<2>) -> TextureShape<2> {
    // The widest glow is then about a sixteenth of the picture, at any size.
    shape.with_levels(shape.with_all_levels().levels().saturating_sub(3).max(1))
}

/// Writes the film's picture.
pub(crate) fn develop() -> Result<GExecution<(), Film>> {
    let meter = GProgram::<(), Meter>::builder("meter")
        .over(|_, _| 1)
        .constant("BINS", BINS)
        .constant("LEAST_STOP", STOPS.start)
        .constant("MOST_STOP", STOPS.end)
        .each(include_str!("meter.wgsl"))?;
    let spread = GProgram::<(), Spread>::builder("spread")
        .over(|_, l| l.glow)
        .helpers(include_str!("tent.wgsl"))
        .each("textureStore(glow, xy, mix(textureLoad(light, xy, 0), tent(xy), 0.65));")?;
    let tone_map = GProgram::<(), ToneMap>::builder("tone map")
        .over(|_, l| l.film.picture)
        .helpers(include_str!("tent.wgsl"))
        .each(include_str!("tone_map.wgsl"))?;

    Ok(GExecution::build(move |graph, _, film @ Film { light, linear, .. }| {
        let stops = graph.map_texture(light, "log2(dot(x.rgb, vec3(0.21, 0.72, 0.07)) + 1e-6)")?;
        let counts =
            graph.add(histogram::Histogram::new(BINS).clamp_outliers().even(STOPS), stops)?;
        let exposure = graph.transient(1)?;
        graph.add(&meter, Meter { counts, exposure })?;

        // Each level of the glow is that level of the light, blended with the blurred level below it.
        graph.add(pyramid::in_place(Reduction::Mean), light)?;
        let shape = graph.texture_shape(light)?;
        let (glow, last) = (graph.transient_texture(shape)?, shape.levels() - 1);
        let mut coarser = light.level(last);
        for level in (1..last).rev() {
            let (light, glow) = (light.level(level), glow.level(level));
            coarser = graph.add(&spread, Spread { light, coarser, linear, glow })?.glow;
        }
        Ok(graph.add(&tone_map, ToneMap { film, coarser, exposure })?.film)
    })
    .named("develop"))
}
