//! Generates TPC-H's tables, and answers its queries Q1, Q3 and Q6 in one submission, from stock
//! programs and maps. At scale 1 the answers are those that TPC publishes.

mod answers;
mod queries;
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
use tables::{Database, Rows};

/// Below this scale the generator has no supplier for a line.
const MIN_SCALE: f64 = 0.0001;
/// The sums of Q1 fit 64 bits up to this scale.
const MAX_SCALE: f64 = 100.0;
/// An upper bound on the rows of `lineitem` for each unit of scale, at the scales that fill a buffer.
const LINES_PER_SCALE: f64 = 6.05e6;

/// Answers the queries Q1, Q3 and Q6 of TPC-H on the GPU.
#[derive(Parser)]
struct Arguments {
    /// The scale factor. At 1, `lineitem` has six million rows.
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f64,
}

fn check_scale(scale: f64, limits: &Limits) -> Result<()> {
    ensure!(
        (MIN_SCALE..=MAX_SCALE).contains(&scale),
        "--scale must be a number from {MIN_SCALE} to {MAX_SCALE}, not {scale:?}"
    );
    // The largest buffers have a 64-bit number for each line.
    let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let largest = (bytes as f64 / 8.0 / LINES_PER_SCALE * 10.0).floor() / 10.0;
    ensure!(
        scale <= largest,
        "--scale {scale} is too large for this device, whose buffers hold {} MiB: use at most {largest}",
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

fn run() -> Result<()> {
    let Arguments { scale } = Arguments::parse();
    let gpu = Gpu::request().block_on()?;
    check_scale(scale, &gpu.device().limits())?;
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
