//! Generates TPC-H's tables, and answers its queries Q1, Q3 and Q6 in one submission, from stock
//! programs and maps, or Q1 and Q6 from a stream. At scale 1 the answers are those that TPC publishes.

mod answers;
mod queries;
mod streamed;
mod tables;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod twin;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use answers::Answers;
use anyhow::{Result, ensure};
use clap::Parser;
use gexec::prelude::*;
use gexec::wgpu::Limits;
use gexec_examples::{exit_code, print};
use indicatif::{ProgressBar, ProgressStyle};
use tables::{Database, Rows};

/// Below this scale the generator has no supplier for a line.
const MIN_SCALE: f64 = 0.0001;
/// The sums of Q1 fit 64 bits up to this scale.
const MAX_SCALE: f64 = 100.0;
/// An upper bound on the rows of `lineitem` for each unit of scale, at the scales that fill a buffer.
const LINES_PER_SCALE: f64 = 6.05e6;
/// The lines in a chunk of a stream, which take 16 MiB.
const CHUNK_LINES: usize = 1 << 19;

/// Answers the queries Q1, Q3 and Q6 of TPC-H on the GPU.
#[derive(Parser)]
struct Arguments {
    /// The scale factor. At 1, `lineitem` has six million rows.
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f64,
    /// Answer Q1 and Q6 from chunks that are generated on the way, in the same memory at any scale.
    #[arg(long)]
    stream: bool,
}

/// The tables must fit the buffers of a device with these `limits`, if they are given.
fn check_scale(scale: f64, limits: Option<&Limits>) -> Result<()> {
    ensure!(
        (MIN_SCALE..=MAX_SCALE).contains(&scale),
        "--scale must be a number from {MIN_SCALE} to {MAX_SCALE}, not {scale:?}"
    );
    let Some(limits) = limits else { return Ok(()) };
    // The largest buffers have a 64-bit number for each line.
    let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let largest = (bytes as f64 / 8.0 / LINES_PER_SCALE * 10.0).floor() / 10.0;
    ensure!(
        scale <= largest,
        "--scale {scale} is too large for this device, whose buffers hold {} MiB: use at most {largest}, or --stream",
        bytes >> 20
    );
    Ok(())
}

/// The answers, and the time of the submission that gave them.
fn answer(gpu: &Gpu, rows: &Rows) -> Result<(Answers, Duration)> {
    let lines = rows.lineitem.len();
    let queries = GExecution::build(move |graph, _, database: Database| {
        Ok((
            graph.named("q1", |graph| queries::q1(graph, database.lineitem))?,
            graph.named("q3", |graph| queries::q3(graph, database, lines))?,
            graph.named("q6", |graph| queries::q6(graph, database.lineitem))?,
        ))
    });
    let mut region = GBufferRegion::new(gpu);
    let database = rows.upload(&mut region)?;
    let mut plan = queries.compile(&mut region, &(), database)?;
    // The first run also waits for the uploads, so the second is the one that is timed.
    plan.run(&mut region)?.wait()?;
    let start = Instant::now();
    plan.run(&mut region)?.wait()?;
    let time = start.elapsed();
    Ok((Answers::read(&region, plan.output())?, time))
}

fn run_stream(gpu: &Gpu, scale: f64) -> Result<()> {
    check_scale(scale, None)?;
    let style = ProgressStyle::with_template("{bar:40} {human_pos} lines, {eta} left")?;
    let progress = ProgressBar::new((scale * LINES_PER_SCALE) as u64).with_style(style);
    let answers = streamed::answer(gpu, scale, CHUNK_LINES, &progress);
    let (lines, seconds) = (progress.position(), progress.elapsed().as_secs_f64());
    progress.finish_and_clear();
    let answers = answers?;
    print(|out| {
        write!(out, "{answers}")?;
        writeln!(
            out,
            "{lines} lines generated and streamed through {}: {seconds:.2} s",
            gpu.info().name
        )
    })
}

fn run() -> Result<()> {
    let Arguments { scale, stream } = Arguments::parse();
    let gpu = Gpu::request().block_on()?;
    if stream {
        return run_stream(&gpu, scale);
    }
    check_scale(scale, Some(&gpu.device().limits()))?;
    let rows = Rows::generate(scale)?;
    let (answers, time) = answer(&gpu, &rows)?;
    let (lines, milliseconds) = (rows.lineitem.len(), time.as_secs_f64() * 1e3);
    print(|out| {
        write!(out, "{answers}")?;
        writeln!(
            out,
            "{lines} lines in one submission on {}: {milliseconds:.2} ms",
            gpu.info().name
        )
    })
}

fn main() -> ExitCode {
    exit_code(run())
}
