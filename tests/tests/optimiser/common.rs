//! Runs an execution with and without the optimiser.

use gexec::prelude::*;
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Result};
use gexec_tests::{assert_same, random_words, read, unoptimised};

pub(crate) type Floats = GBuffer<f32>;
pub(crate) type Words = GBuffer<u32>;

#[derive(Clone, Copy, GLayout)]
pub(crate) struct Io<T = f32, U = f32> {
    pub input: GBuffer<T>,
    pub output: GBuffer<U>,
}

/// More items than one tile of any stock program holds, and not a multiple of four.
pub(crate) const LARGE: usize = 70_001;

/// An `each` program that stores `expression` of each item `x` in a new transient.
pub(crate) fn stage<T: GStruct, U: GStruct>(
    name: &str,
    expression: &str,
) -> GExecution<(), GBuffer<T>, GBuffer<U>> {
    let body = format!("let x = input[i]; output[i] = {expression};");
    let program = GProgram::<(), Io<T, U>>::each(name, |io| io.input, &body).unwrap();
    GExecution::build(move |graph, _, input| {
        let output = graph.transient(input)?;
        Ok(graph.add(&program, Io { input, output })?.output)
    })
}

/// Seeded floats from 0 up to 1.
pub(crate) fn floats(len: usize) -> Vec<f32> {
    random_words(7, len).into_iter().map(|word| (word >> 8) as f32 / 16_777_216.0).collect()
}

/// The options that a GPU has, on any adapter.
pub(crate) fn as_on_a_gpu() -> CompileOptions {
    CompileOptions::default().ignore_loop_limit()
}

/// Runs `execution`, which must not write `layout`, with the optimiser and without it. Asserts that
/// the results have the same bits, and gives the optimised plan.
#[track_caller]
pub(crate) fn same_both_ways<L: GLayout, T: GStruct>(
    region: &mut GBufferRegion,
    execution: &GExecution<(), L, GBuffer<T>>,
    layout: L,
) -> Result<GPlan<GBuffer<T>>> {
    let mut plain = execution.compile_with(region, &(), layout.clone(), &unoptimised())?;
    let mut plan = execution.compile_with(region, &(), layout, &as_on_a_gpu())?;
    let reports = [plain.run(region)?.wait()?, plan.run(region)?.wait()?];
    assert_eq!(reports[0].loops(), reports[1].loops());
    let [expected, found] = [&plain, &plan].map(|plan| read(region, plan.output().cast::<u32>()));
    assert_same(&found?, &expected?, plan.explain());
    Ok(plan)
}

#[track_caller]
pub(crate) fn assert_dispatches<R: GLayout>(plan: &GPlan<R>, expected: usize) {
    assert_eq!(plan.stats().dispatches, expected, "{}", plan.explain());
}

#[track_caller]
pub(crate) fn assert_explains<R: GLayout>(plan: &GPlan<R>, line: &str) {
    let text = plan.explain().to_string();
    assert!(text.contains(line), "{line:?} is not in:\n{text}");
}
