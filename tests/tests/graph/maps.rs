//! Maps are fused where that cannot be seen.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

fn new_step(region: &mut GBufferRegion) -> Result<Step> {
    Ok(Step { input: region.upload(&[1, 2, 3])?, output: region.buffer(3)? })
}

#[test]
fn a_chain_of_maps_costs_no_pass_and_no_buffer() {
    let pipeline = GExecution::<(), Step>::build(|graph, _, Step { input, output }| {
        let doubled = graph.map::<u32>(input, "x * 2u")?;
        let input = graph.map2(doubled, input, "x + y + i")?;
        Ok(graph.add(add_one(), Step { input, output })?.output)
    });
    on_both_paths(|region| {
        let step = new_step(region)?;
        let stats = run(region, &pipeline, step)?.0.stats();
        assert_eq!(read(region, step.output)?, [4, 8, 12]);
        assert_eq!((stats.dispatches, stats.fused, stats.scratch_buffers), (1, 2, 0));
        Ok(())
    });
}

#[test]
fn a_map_keeps_the_values_that_its_source_had() -> Result<()> {
    // The same graph is fused unless the first consumer overwrites the map's source.
    for (overwrites_source, fused) in [(false, 1), (true, 0)] {
        let region = &mut new_region();
        let Step { input, output } = new_step(region)?;
        let reversed = if overwrites_source { input } else { region.buffer(3)? };
        let reverse = step("reverse", "output[i] = input[2u - i];");
        let mut plan = plan_of(region, move |graph| {
            let tens = graph.map(input, "x * 10u")?;
            graph.add(&reverse, Step { input: tens, output: reversed })?;
            Ok(graph.add(add_one(), Step { input: tens, output })?.output)
        })?;
        assert_eq!((rerun(&mut plan, region)?, plan.stats().fused), (vec![11, 21, 31], fused));
        assert_eq!(read(region, reversed)?, [30, 20, 10]);
    }
    Ok(())
}

#[test]
fn a_map_means_the_same_among_its_consumers_names() -> Result<()> {
    let region = &mut new_region();
    let (Step { input, output }, scale) = (new_step(region)?, region.uniform(10_u32)?);
    let consumer = GProgram::<(), Step>::builder("consumer")
        .over(|_, l| l.input)
        .helpers("const scale = 0u; fn twice(a: u32) -> u32 { return 0u; }")
        .helpers("fn max(a: u32, b: u32) -> u32 { return 0u; }")
        .each("output[i] = input[i] + input[i] + scale + twice(1u) + max(1u, 1u);")?;
    let scaled = |source: &str| Expression::new(source).uniform("scale", scale);
    let fused = [
        scaled("x * scale"),
        scaled("fivefold(x) * 2u").helpers("fn fivefold(a: u32) -> u32 { return 5u * a; }"),
        scaled("scaled(x)").helpers("fn scaled(a: u32) -> u32 { return a * scale; }"),
        scaled("twice(x) * 5u").helpers("fn twice(a: u32) -> u32 { return 2u * a; }"),
        scaled("max(x, 1u) * 10u"),
    ];
    // Each of these would mean something else in the consumer's module.
    let written_out = [
        scaled("x * (item_count() + 7u) // the map's own count"),
        scaled("x * next()").helpers("var<private> n = 9u; fn next() -> u32 { n++; return n; }"),
    ];
    let cases = fused.map(|map| (map, 1)).into_iter().chain(written_out.map(|map| (map, 0)));
    for (expression, fused) in cases {
        let (consumer, case) = (consumer.clone(), format!("{expression:?}"));
        let mut plan = plan_of(region, move |graph| {
            let input = graph.map(input, expression.clone())?;
            Ok(graph.add(&consumer, Step { input, output })?.output)
        })?;
        let found = (rerun(&mut plan, region)?, plan.stats().fused);
        assert_eq!(found, (vec![20, 40, 60], fused), "{case}");
    }
    let hidden = plan_of(region, move |graph| {
        graph.map::<u32>(input, Expression::new("x").uniform("x", scale))
    });
    assert_error(hidden, &["`x`", "the map's item"]);
    Ok(())
}

#[test]
fn chains_too_long_or_too_wide_to_fuse_are_written_out() -> Result<()> {
    let region = &mut new_region();
    let Step { input, output } = new_step(region)?;
    let mut plan = plan_with(region, &unoptimised(), move |graph| {
        let input = (0..24).try_fold(input, |both, _| graph.map2(both, both, "x + y"))?;
        Ok(graph.add(add_one(), Step { input, output })?.output)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [1, 2, 3].map(|x| (x << 24) + 1));
    // Short stretches of the chain are still fused, and each other map is a dispatch.
    let stats = plan.stats();
    assert!((1..24).contains(&stats.fused), "{stats:?}");
    assert_eq!(stats.fused + stats.dispatches, 24 + 1, "{stats:?}");
    Ok(())
}

#[test]
fn maps_change_the_item_type_and_fuse_into_wide_loads() -> Result<()> {
    let kernel = "@compute @workgroup_size(1) fn main() {
        let four = input_load4(workgroup_index);
        output[workgroup_index] = four[0] + four[1] + four[2] + four[3];
    }";
    let sums = GProgram::<(), Step>::builder("sums").over(|_, l| l.output).kernel(kernel)?;
    let region = &mut new_region();
    let (floats, output) = (region.upload(&[0.5_f32; 8])?, region.buffer(2)?);
    let mut plan = plan_of(region, move |graph| {
        let input = graph.map(floats, "u32(x * 2.0) + i")?;
        Ok(graph.add(&sums, Step { input, output })?.output)
    })?;
    assert_eq!((rerun(&mut plan, region)?, plan.stats().fused), (vec![10, 26], 1));
    Ok(())
}
