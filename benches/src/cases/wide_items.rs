//! What the width of an item costs in compile time.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gexec::prelude::*;

use crate::data::{per_segment, random, run_offsets};

/// The time of the first compile of `reduce_by_key` on rows of `WIDTH` floats. It is cold only in a
/// new process, with the driver's shader cache turned off.
pub(super) fn compile<const WIDTH: usize>(gpu: &Gpu, rows: usize) -> Result<Duration> {
    let add = Operator::new("add(a, b)", [0.0_f32; WIDTH]).helpers(&format!(
        "fn add(a: array<f32, {WIDTH}>, b: array<f32, {WIDTH}>) -> array<f32, {WIDTH}> {{
            var sum = a;
            for (var k = 0u; k < {WIDTH}u; k++) {{ sum[k] += b[k]; }}
            return sum;
        }}"
    ));
    let keys = Vec::from_iter((0..rows as u32).map(|row| row / 1000));
    // Small whole numbers have exact sums in any order.
    let floats = Vec::from_iter(random(1, rows * WIDTH, 15).into_iter().map(|x| x as f32));
    let (table, _) = floats.as_chunks::<WIDTH>();
    let expected = per_segment(table, &run_offsets(&keys), |run| {
        std::array::from_fn::<f32, WIDTH, _>(|column| run.iter().map(|row| row[column]).sum())
    });

    let mut region = GBufferRegion::new(gpu);
    let pairs = (region.upload(&keys)?, region.upload(table)?);
    gpu.trim();
    let start = Instant::now();
    let mut plan = segmented::by(add).reduce_by_key().compile(&mut region, &(), pairs)?;
    let time = start.elapsed();

    plan.run(&mut region)?.wait()?;
    ensure!(region.read(plan.output().1)?.wait()? == expected, "gexec's result is wrong");
    Ok(time)
}
