//! Three plumes of coloured smoke rise round a ball.
//!
//! ```text
//! cargo run --release --example smoke -- --size 128 --out smoke.gif
//! ```

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Parser, ValueEnum, value_parser};
use gexec::prelude::*;
use gexec_examples::{exit_code, print};
use gexec_fluid::{
    Axis, Boundary, Emitter, Field, Fluid, Grid, Look, Pressure, Settings, View, render, step,
};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, ImageFormat, Pixel, RgbaImage};
use indicatif::{ProgressBar, ProgressStyle};

const FRAMES_PER_SECOND: u32 = 25;

/// Smoke flowing round an obstacle.
#[derive(Parser)]
struct Arguments {
    /// Cells along each side of the grid.
    #[arg(long, default_value_t = 48, value_parser = value_parser!(u32).range(2..))]
    size: u32,
    /// Frames to simulate, at 25 a second.
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// A .gif for the animation, or a .png for its last frame.
    #[arg(long, default_value = "smoke.gif")]
    out: PathBuf,
    /// The width and height of the picture.
    #[arg(long, default_value_t = 320, value_parser = value_parser!(u32).range(1..=8192))]
    pixels: u32,
    /// The field to draw.
    #[arg(long, value_enum, default_value_t = Shown::Dye)]
    field: Shown,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shown {
    Dye,
    Density,
    Temperature,
    Speed,
    Vorticity,
    Pressure,
}

fn look(shown: Shown) -> Look {
    let (field, scale) = match shown {
        Shown::Dye => (Field::Dye, 0.5),
        Shown::Density => (Field::Density, 0.5),
        Shown::Temperature => (Field::Temperature, 0.8),
        Shown::Speed => (Field::Speed, 0.8),
        Shown::Vorticity => (Field::Vorticity, 30.0),
        Shown::Pressure => (Field::Pressure, 0.15),
    };
    Look::new().field(field, scale).orbit(0.0, 0.15).zoom(1.4).sun([-0.55, 0.65, 0.5])
}

/// The scene is a unit cube. The plumes sway, and leave a gap through which the ball is seen.
fn settings(size: u32, time: f32, time_step: f32) -> Settings {
    // Each with its angle round the ball, from +x towards the camera.
    let plumes = [(2.85, [1.0, 0.08, 0.14]), (4.6, [1.0, 0.5, 0.05]), (0.2, [0.03, 0.45, 1.0])];
    let radius = f32::max(0.05, 1.5 / size as f32);
    let air = Settings::new(time_step).buoyancy([0.0, 1.8, 0.0]).confinement(0.4);
    plumes.into_iter().fold(air.cooling(0.3).fading(0.3), |settings, (angle, dye)| {
        let (sin, cos) = (angle + 0.12 * (2.0 * time + angle).sin()).sin_cos();
        let emitter = Emitter::new([0.5 + 0.135 * cos, 0.03, 0.5 + 0.135 * sin], radius);
        settings.emitter(emitter.density(12.0).dye(dye).heat(4.0).velocity([0.0, 0.4, 0.0]))
    })
}

fn ball([x, y, z]: [f32; 3]) -> f32 {
    (x - 0.5).hypot(y - 0.4).hypot(z - 0.53) - 0.145
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}

fn run(Arguments { size, frames, out, pixels, field }: Arguments) -> Result<()> {
    let is_animated = match ImageFormat::from_path(&out) {
        Ok(ImageFormat::Gif) => true,
        Ok(ImageFormat::Png) => false,
        _ => bail!("--out must end in .gif or .png, but is {}", out.display()),
    };
    let gpu = Gpu::request().block_on()?;
    let mut region = GBufferRegion::new(&gpu);

    // Finer grids take shorter steps, so that the smoke crosses a cell or two in each.
    let steps_per_frame = size.div_ceil(48);
    let time_step = 1.0 / (FRAMES_PER_SECOND * steps_per_frame) as f32;
    let grid = Grid::new([size; 3], 1.0 / size as f32).all_sides(Boundary::FreeSlip).sides(
        Axis::Y,
        Boundary::NoSlip,
        Boundary::Outflow,
    );
    let fluid = Fluid::new(&mut region, &grid, &settings(size, 0.0, time_step))?;
    fluid.set_obstacles(&mut region, ball)?;
    let image = region.texture([pixels; 2])?;
    let view = View::new(&mut region, fluid, image, &look(field))?;
    let mut simulate = step(Pressure::multigrid(0.02, 2)).compile(&mut region, &(), fluid)?;
    let mut draw = render().compile(&mut region, &(), view)?;

    let cannot_write = || format!("cannot write {}", out.display());
    let mut file = BufWriter::new(File::create(&out).with_context(cannot_write)?);
    let style = ProgressStyle::with_template("{bar:40} frame {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(frames.into()).with_style(style);
    let mut next_frame = |frame: u32| -> Result<Option<RgbaImage>> {
        for part in 0..steps_per_frame {
            let time = (frame as f32 * steps_per_frame as f32 + part as f32) * time_step;
            fluid.set(&mut region, &settings(size, time, time_step))?;
            simulate.run(&mut region)?.wait()?;
        }
        progress.inc(1);
        if !is_animated && frame + 1 < frames {
            return Ok(None);
        }
        draw.run(&mut region)?;
        let texels = region.read_texture(image)?.wait()?;
        Ok(RgbaImage::from_raw(pixels, pixels, texels.into_flattened()))
    };
    let pictures = (0..frames).filter_map(|frame| next_frame(frame).transpose());
    save(pictures, is_animated, &mut file)?;
    file.flush().with_context(cannot_write)?;
    progress.finish_and_clear();
    let adapter = &gpu.info().name;
    print(|text| writeln!(text, "{frames} frames of {size}³ cells on {adapter}: {}", out.display()))
}

fn save(
    mut pictures: impl Iterator<Item = Result<RgbaImage>>,
    is_animated: bool,
    file: &mut BufWriter<File>,
) -> Result<()> {
    if !is_animated {
        return pictures.try_for_each(|picture| Ok(picture?.write_to(file, ImageFormat::Png)?));
    }
    let mut gif = GifEncoder::new_with_speed(file, 10);
    gif.set_repeat(Repeat::Infinite)?;
    let delay = Delay::from_numer_denom_ms(1000, FRAMES_PER_SECOND);
    pictures.try_for_each(|picture| {
        Ok(gif.encode_frame(Frame::from_parts(dithered(picture?), 0, 0, delay))?)
    })
}

/// Adds a fine, even grain, without which a GIF's 256 colours show as bands.
fn dithered(mut picture: RgbaImage) -> RgbaImage {
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let grain = ((3 * x + 5 * y + 4 * (y / 2)) % 8) as i8 - 4;
        pixel.apply_without_alpha(|channel| channel.saturating_add_signed(grain));
    }
    picture
}
