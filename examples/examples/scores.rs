//! Counts test scores in bands of ten, scans the counts and sorts the scores, in one submission.

use std::process::ExitCode;

use anyhow::Result;
use gexec::prelude::*;
use gexec_examples::{bar_chart, exit_code, print};

const SCORES: usize = 100_000;
const BANDS: u32 = 10;

/// From the scores to `(counts, running totals, sorted scores)`.
fn summary() -> GExecution<(), GBuffer<u32>, (GBuffer<u32>, GBuffer<u32>, GBuffer<u32>)> {
    GExecution::<(), GBuffer<u32>>::build(|graph, _, scores| {
        // Computed inside the histogram's loads. A score of 100 goes in the last band.
        let bands = graph.map(scores, "min(x / 10u, 9u)")?;
        let counts = graph.add(histogram::by_index(BANDS), bands)?;
        let totals = graph.add(scan::inclusive(), counts)?;
        let sorted = graph.add(sort::keys(), scores)?;
        Ok((counts, totals, sorted))
    })
}

/// Each student answers 100 questions, and is right as often as their skill says.
fn generate() -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut score = || {
        let skill = rng.f32().max(rng.f32()).midpoint(rng.f32().sqrt());
        (0..100).map(|_| u32::from(rng.f32() < skill)).sum()
    };
    (0..SCORES).map(|_| score()).collect()
}

fn median(sorted: &[u32]) -> f64 {
    f64::from(sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

fn run() -> Result<()> {
    let gpu = Gpu::request().block_on()?;
    let (counts, totals, sorted) = summary().apply(&gpu, &generate())?;
    let label =
        |band: u32| format!("{}-{}", 10 * band, 10 * band + 9 + u32::from(band == BANDS - 1));
    let rows: Vec<_> = (0..BANDS).map(label).zip(counts).collect();
    print(|out| {
        writeln!(out, "adapter: {} ({})\n", gpu.info().name, gpu.info().backend)?;
        bar_chart(out, &rows)?;
        writeln!(out, "\nmedian {}", median(&sorted))?;
        writeln!(out, "counted {} scores", totals[totals.len() - 1])
    })
}

fn main() -> ExitCode {
    exit_code(run())
}

#[test]
fn the_summary_matches_the_cpu() -> Result<()> {
    let mut scores = [generate(), vec![0, 9, 10, 99, 100]].concat();
    let (counts, totals, sorted) = summary().apply(&Gpu::request().block_on()?, &scores)?;
    scores.sort_unstable();
    let below = |score: u32| scores.partition_point(|&other| other < score) as u32;
    assert_eq!(totals, [10, 20, 30, 40, 50, 60, 70, 80, 90, 101].map(below));
    assert_eq!(counts[9], below(101) - below(90));
    assert!(sorted == scores && scores[scores.len() - 1] == 100);
    assert_eq!((median(&[1, 2, 9]), median(&[1, 2, 3, 9])), (2.0, 2.5));
    Ok(())
}
