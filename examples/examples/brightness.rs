//! Charts the 256 brightness levels of a picture.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use gexec::histogram::Histogram;
use gexec::prelude::*;
use gexec_examples::{bar_chart, exit_code, print};
use image::RgbaImage;

const LEVELS: u32 = 256;
/// Luma by the weights of ITU-R BT.601, rounded. A grey pixel keeps its own level.
const LEVEL: &str =
    "(299u * (x & 255u) + 587u * ((x >> 8u) & 255u) + 114u * ((x >> 16u) & 255u) + 500u) / 1000u";
/// Pixels in one run: 64 MiB, which every device can bind.
const BATCH: usize = 1 << 24;

/// Charts the 256 brightness levels of a picture. Transparency is ignored.
#[derive(Parser)]
struct Arguments {
    /// A PNG or JPEG file.
    file: PathBuf,
    /// Print 256 lines of `level,count` in place of the chart.
    #[arg(long)]
    csv: bool,
}

/// Goes by the contents, whatever the file is called.
fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let format = image::guess_format(bytes).ok().filter(image::ImageFormat::reading_enabled);
    let format = format.context("it is not a PNG or JPEG picture")?;
    // The JPEG decoder would fill what is missing with grey.
    ensure!(format != image::ImageFormat::Jpeg || has_end_marker(bytes), "the JPEG is cut short");
    let picture = image::load_from_memory_with_format(bytes, format);
    Ok(picture
        .map_err(|error| anyhow!("{}", error.to_string().replace('\n', " ").trim()))?
        .into_rgba8())
}

/// Whether an end marker follows the picture's own scans, which come after any thumbnail.
fn has_end_marker(jpeg: &[u8]) -> bool {
    let mut at = 2;
    while let Some(&[0xff, kind, high, low, ..]) = jpeg.get(at..)
        && kind != 0xda
    {
        at += if kind == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
    }
    jpeg.get(at..).is_some_and(|scans| scans.windows(2).any(|pair| pair == [0xff, 0xd9]))
}

fn load(path: &Path) -> Result<RgbaImage> {
    let picture = std::fs::read(path).map_err(Into::into).and_then(|bytes| decode(&bytes));
    picture.with_context(|| format!("cannot read {path:?}"))
}

fn count_levels(gpu: &Gpu, picture: &RgbaImage, batch: usize) -> gexec::Result<Vec<u32>> {
    let count =
        GExecution::<(), (GBuffer<u32>, GBuffer<u32>)>::build(|graph, _, (pixels, counts)| {
            let levels = graph.map(pixels, LEVEL)?;
            graph.add(Histogram::new(LEVELS).accumulate().by_index_into(), (levels, counts))
        });
    let mut region = GBufferRegion::new(gpu);
    let (pixels, counts) = (region.buffer(0)?, region.buffer(LEVELS as usize)?);
    let mut plan = count.compile(&mut region, &(), (pixels, counts))?;
    for bytes in picture.chunks(4 * batch) {
        region.write(pixels, &bytemuck::pod_collect_to_vec(bytes))?;
        plan.run(&mut region)?;
    }
    region.read(counts)?.wait()
}

fn run(Arguments { file, csv }: Arguments) -> Result<()> {
    let picture = load(&file)?;
    let counts = count_levels(&Gpu::request().block_on()?, &picture, BATCH)?;
    let rows: Vec<_> = (0..LEVELS).map(|level| level.to_string()).zip(counts).collect();
    print(|out| {
        if csv {
            return rows.iter().try_for_each(|(level, count)| writeln!(out, "{level},{count}"));
        }
        bar_chart(out, &rows)?;
        writeln!(
            out,
            "\ncounted {} pixels",
            rows.iter().map(|(_, count)| u64::from(*count)).sum::<u64>()
        )
    })
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, Rgb, RgbImage};

    use super::*;

    fn encoded(format: ImageFormat) -> Vec<u8> {
        let colour = |x: u32, y: u32| if y == 0 { Rgb([x as u8; 3]) } else { Rgb([255, 0, 0]) };
        let mut file = std::io::Cursor::new(Vec::new());
        RgbImage::from_fn(256, 40, colour).write_to(&mut file, format).unwrap();
        file.into_inner()
    }

    #[test]
    fn greys_keep_their_levels_and_batches_add_up() -> Result<()> {
        let mut expected = [1; 256];
        expected[76] += 39 * 256;
        let picture = decode(&encoded(ImageFormat::Png))?;
        assert_eq!(count_levels(&Gpu::request().block_on()?, &picture, 3000)?, expected);
        Ok(())
    }

    #[test]
    fn a_cut_or_foreign_file_is_an_error() {
        for file in [ImageFormat::Png, ImageFormat::Jpeg].map(encoded) {
            assert!(decode(&file).is_ok());
            assert!(decode(&file[..file.len() * 3 / 4]).is_err());
        }
        assert!(decode(b"level,count").unwrap_err().to_string().contains("not a PNG or JPEG"));
    }
}
