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

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use gexec::prelude::*;
use image::{ColorType, ImageFormat};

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

    // Nothing is read back in this loop: not even the number of particles.
    let mut step = frame::frame(&world, &emitters)?.compile(&mut region, &(), scene)?;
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
    image::save_buffer(&out, texels.as_flattened(), width, height, ColorType::Rgba8)
        .with_context(|| format!("cannot write {}", out.display()))?;
    let (device, out) = (&gpu.info().name, out.display());
    gexec_examples::print(|to| writeln!(to, "{frames} frames on {device}: {out}"))
}
