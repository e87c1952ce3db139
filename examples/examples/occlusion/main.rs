//! A city at dusk, drawn with occlusion culling, auto-exposure and bloom. The whole frame is one plan,
//! and `frame.rs` has it.
//!
//! ```text
//! cargo run --release --example occlusion -- --out occlusion.png
//! ```

mod city;
mod frame;
mod passes;
mod post;

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use gexec::prelude::*;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

use crate::city::Camera;
use crate::frame::{Culling, Scene};

/// Draws a city, and tells how many of its buildings had to be drawn.
#[derive(Parser)]
struct Arguments {
    /// The number of buildings.
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(1..=2_000_000))]
    objects: u32,
    /// The width of the picture.
    #[arg(long, default_value_t = 1600, value_parser = value_parser!(u32).range(16..=4096))]
    pixels: u32,
    /// Draws every building. The picture is the same.
    #[arg(long)]
    no_culling: bool,
    /// The PNG file to write.
    #[arg(long, default_value = "occlusion.png")]
    out: PathBuf,
}

fn main() -> ExitCode {
    gexec_examples::exit_code(run(Arguments::parse()))
}

fn run(Arguments { objects, pixels, no_culling, out }: Arguments) -> Result<()> {
    let is_png = ImageFormat::from_path(&out).is_ok_and(|format| format == ImageFormat::Png);
    ensure!(is_png, "--out must end in .png, but is {}", out.display());
    let cannot_write = || format!("cannot write {}", out.display());
    let file = File::create(&out).with_context(cannot_write)?;

    let gpu = Gpu::request().block_on()?;
    let mut region = GBufferRegion::new(&gpu);
    let [width, height] = [pixels, pixels * 9 / 16];
    let camera = Camera::over_the_avenue([width, height]);
    let scene = Scene::new(&mut region, &city::buildings(objects), camera, [width, height])?;
    let culling = if no_culling { Culling::Off } else { Culling::On };
    let mut plan = frame::frame(&gpu)?.compile(&mut region, &culling, scene)?;
    plan.run(&mut region)?.wait()?;

    let texels = region.read_texture(scene.picture)?.wait()?;
    PngEncoder::new(file)
        .write_image(texels.as_flattened(), width, height, ExtendedColorType::Rgba8)
        .with_context(cannot_write)?;
    let drawn = region.read(plan.output())?.wait()?[frame::INSTANCE_COUNT];
    let (device, out) = (&gpu.info().name, out.display());
    gexec_examples::print(|to| writeln!(to, "drew {drawn} of {objects} objects on {device}: {out}"))
}

#[test]
fn the_picture_equals_the_one_without_culling() -> Result<()> {
    let gpu = Gpu::request().block_on()?;
    let (region, buildings) = (&mut GBufferRegion::new(&gpu), city::buildings(100_000));
    let scene = Scene::new(region, &buildings, Camera::over_the_avenue([1, 1]), [1, 1])?;
    let frame = frame::frame(&gpu)?;
    let mut plans =
        [frame.compile(region, &Culling::On, scene)?, frame.compile(region, &Culling::Off, scene)?];

    // The second view is from the street, with odd sides and with buildings that cross the near plane.
    let from_the_street = Camera::new([1.0, 3.0, -200.0], [90.0, 40.0, 0.0], [151, 101]);
    for (size, camera) in
        [([320, 180], Camera::over_the_avenue([320, 180])), ([151, 101], from_the_street)]
    {
        let resized = region.texture::<texel::Rgba8Unorm, 2>(size)?;
        region.reimport_texture(scene.picture, &region.raw_texture(resized)?.clone())?;
        region.set(scene.camera, camera)?;
        let mut render = |plan: &mut GPlan<GBuffer<u32>>| -> Result<_> {
            plan.run(region)?.wait()?;
            let drawn = region.read(plan.output())?.wait()?[frame::INSTANCE_COUNT] as usize;
            Ok((drawn, region.read_texture(scene.picture)?.wait()?))
        };
        let ((drawn, culled), (all, whole)) = (render(&mut plans[0])?, render(&mut plans[1])?);
        assert!(culled == whole, "culling changes the picture of {size:?}");

        let in_view = buildings.iter().filter(|building| camera.sees(building.high)).count();
        assert!(all == buildings.len() && 0 < drawn && drawn < in_view / 2, "{drawn} of {in_view}");
        let count = |greens: std::ops::RangeInclusive<u8>| {
            culled.iter().filter(|texel| greens.contains(&texel[1])).count()
        };
        assert!(count(0..=80) > culled.len() / 20 && count(160..=255) > culled.len() / 200);
    }
    Ok(())
}
