//! Pipelines of floats as a user writes them, with one program for each step.
//! `python/jax_pipelines.py` has their peers.

use anyhow::{Result, ensure};
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Contender;
use crate::data::random_floats;

type Floats = GBuffer<f32>;

/// How far a sum of floats may be from the exact one, as a share of it.
const SUM_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, GLayout)]
struct Stage {
    input: Floats,
    output: Floats,
}

/// An `each` program that writes `formula` of the item `x` to a new buffer.
fn stage(formula: &str) -> Result<GExecution<(), Floats>> {
    let body = format!("let x = input[i]; output[i] = {formula};");
    let program = GProgram::<(), Stage>::each("stage", |l| l.input, &body)?;
    Ok(GExecution::build(move |graph, _, input| {
        let output = graph.transient(input)?;
        Ok(graph.add(&program, Stage { input, output })?.output)
    }))
}

/// What `double_add` does, in one program.
pub(super) fn each(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    itemwise(gpu, items, &stage("x * 2.0 + 10.0")?, |x| x * 2.0 + 10.0, 0.0)
}

pub(super) fn double_add(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let pipeline = stage("x * 2.0")?.then(stage("x + 10.0")?);
    itemwise(gpu, items, &pipeline, |x| x * 2.0 + 10.0, 0.0)
}

pub(super) fn chain8(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let mut chain = GExecution::new();
    for k in 0..8 {
        chain = chain.then(stage(&format!("abs(x * 0.9 - 0.{k})"))?);
    }
    let twin = |x| (0..8).fold(x, |x: f32, k| (x * 0.9 - k as f32 / 10.0).abs());
    // Within a stage, the driver may contract the product and the difference.
    itemwise(gpu, items, &chain, twin, 1e-6)
}

pub(super) fn each_reduce(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let pipeline = stage("x * x")?.then(reduce::sum());
    checked(gpu, items, &pipeline, |region, sum, input| check_sum(region, sum, input, |x| x * x))
}

pub(super) fn min_max_sum(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let pipeline = reduce::min().zip(reduce::max()).zip(reduce::sum());
    checked(gpu, items, &pipeline, |region, ((min, max), sum), input| {
        let least = input.iter().copied().fold(f32::INFINITY, f32::min);
        let greatest = input.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        ensure!(region.read(min)?.wait()? == [least], "the minimum is wrong");
        ensure!(region.read(max)?.wait()? == [greatest], "the maximum is wrong");
        check_sum(region, sum, input, |x| x)
    })
}

pub(super) fn compact_reduce(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let pipeline = compact("x > 0.5").then(reduce::sum());
    checked(gpu, items, &pipeline, |region, sum, input| {
        check_sum(region, sum, input, |x| if x > 0.5 { x } else { 0.0 })
    })
}

/// The runs of `pipeline` on random floats, once `check` has accepted its result for them.
fn checked<R: GLayout>(
    gpu: &Gpu,
    items: usize,
    pipeline: &GExecution<(), Floats, R>,
    check: impl FnOnce(&GBufferRegion, R, &[f32]) -> Result<()>,
) -> Result<Vec<Contender>> {
    let (floats, mut region) = (random_floats(1, items), GBufferRegion::new(gpu));
    let input = region.upload(&floats)?;
    let mut plan = pipeline.compile(&mut region, &(), input)?;
    plan.run(&mut region)?.wait()?;
    check(&region, plan.output(), &floats)?;
    Ok(vec![Contender::plan(region, plan)])
}

/// The runs of a pipeline that must give `twin` of each item, to within `tolerance`.
fn itemwise(
    gpu: &Gpu,
    items: usize,
    pipeline: &GExecution<(), Floats>,
    twin: fn(f32) -> f32,
    tolerance: f32,
) -> Result<Vec<Contender>> {
    checked(gpu, items, pipeline, |region, output, input| {
        let output = region.read(output)?.wait()?;
        let agree = output.par_iter().zip(input).all(|(y, &x)| (y - twin(x)).abs() <= tolerance);
        ensure!(agree && output.len() == items, "gexec's result is wrong");
        Ok(())
    })
}

fn check_sum(
    region: &GBufferRegion,
    sum: Floats,
    input: &[f32],
    term: fn(f32) -> f32,
) -> Result<()> {
    let found = f64::from(region.read(sum)?.wait()?[0]);
    let exact: f64 = input.par_iter().map(|&x| f64::from(term(x))).sum();
    ensure!((found - exact).abs() <= SUM_TOLERANCE * exact, "the sum is {found}, not {exact}");
    Ok(())
}
