//! Three fountains of particles that push each other about. `frame.rs` has the whole simulation.
//!
//! ```text
//! cargo run --release --example particles -- --particles 1000000 --out particles.png
//! ```

mod draw;
mod frame;
#[cfg(test)]
mod twin;
mod world;

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use gexec::prelude::*;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

use crate::world::{Scene, World};

/// A particle system whose frames are one submission each, drawn after the last of them.
#[derive(Parser)]
struct Arguments {
    /// About how many particles are alive at once.
    #[arg(long, default_value_t = 12_000, value_parser = value_parser!(u32).range(100..=10_000_000))]
    particles: u32,
    /// The time to simulate. With more particles it takes more frames.
    #[arg(long, default_value_t = 3.0)]
    seconds: f32,
    /// The width of the picture.
    #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(16..=8192))]
    pixels: u32,
    /// The PNG file to write.
    #[arg(long, default_value = "particles.png")]
    out: PathBuf,
}

fn main() -> ExitCode {
    gexec_examples::exit_code(run(Arguments::parse()))
}

fn run(Arguments { particles, seconds, pixels, out }: Arguments) -> Result<()> {
    ensure!((0.0..=3600.0).contains(&seconds), "--seconds must be from 0 to 3600, not {seconds}");
    let is_png = ImageFormat::from_path(&out).is_ok_and(|format| format == ImageFormat::Png);
    ensure!(is_png, "--out must end in .png, but is {}", out.display());
    let gpu = Gpu::request().block_on()?;
    let mut region = GBufferRegion::new(&gpu);
    let world = World::for_about(particles);
    let emitters = world.emitters(particles);
    let scene = Scene::new(&mut region, world, &emitters)?;
    let mut step = frame::frame(&world, &emitters)?.compile(&mut region, &(), scene)?;
    let cannot_write = || format!("cannot write {}", out.display());
    let file = File::create(&out).with_context(cannot_write)?;

    // Nothing is read back in this loop: not even the number of particles.
    let frames = (seconds / world.time_step) as u32;
    for frame in 0..frames {
        region.set(scene.world, World { frame, ..world })?;
        step.run(&mut region)?;
    }

    // If the sprites touch more tiles than there is room for, the report says how many.
    let [width, height] = [pixels, pixels * 3 / 4];
    let picture = region.texture([width, height])?;
    let mut draw = draw::draw([width, height])?.compile(&mut region, &(), (scene, picture))?;
    loop {
        let report = draw.run(&mut region)?.wait()?;
        if !draw.grow(&mut region, &report)? {
            break;
        }
    }
    let texels = region.read_texture(picture)?.wait()?;
    PngEncoder::new(file)
        .write_image(texels.as_flattened(), width, height, ExtendedColorType::Rgba8)
        .with_context(cannot_write)?;
    let (device, out) = (&gpu.info().name, out.display());
    gexec_examples::print(|to| writeln!(to, "{frames} frames on {device}: {out}"))
}

#[test]
fn the_picture_shows_all_three_fountains() -> Result<()> {
    let out = std::env::temp_dir().join(format!("gexec-particles-{}.png", std::process::id()));
    run(Arguments { particles: 400, seconds: 1.0, pixels: 120, out: out.clone() })?;
    let picture = image::open(&out)?.into_rgb8();
    std::fs::remove_file(out)?;
    let count = |is_hue: fn([i32; 3]) -> bool| {
        picture.pixels().filter(|pixel| is_hue(pixel.0.map(i32::from))).count()
    };
    let red = count(|[r, g, b]| r > g + 60 && b > g);
    let yellow = count(|[r, g, b]| r > g && g > b + 60);
    let blue = count(|[r, _, b]| b > r + 60);
    assert!([red, yellow, blue].iter().all(|pixels| (100..4000).contains(pixels)));
    Ok(())
}
