//! Maps over named buffers, and over values that the GPU has computed.

use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::*;

use crate::common::*;

/// `x` plus the item of each of `others`.
fn sum_with(others: &[Words]) -> Expression {
    let terms: String = (0..others.len()).map(|k| format!(" + in{k}")).collect();
    let add = |sum: Expression, (k, &other)| sum.input(&format!("in{k}"), other);
    others.iter().enumerate().fold(format!("x{terms}").into(), add)
}

#[test]
fn further_inputs_and_values_are_computed_in_the_loads() {
    on_paths_with_eight_bindings(|region| {
        let (a, b) = (region.upload(&[1_u32, 2, 3])?, region.upload(&[10_u32, 20, 30])?);
        let pairs = region.upload(&[[100_u32, 0], [200, 0], [300, 1], [999, 9]])?;
        let (step, output) = (region.upload(&[1000.0_f32, 9.0])?, region.buffer(3)?);
        let k = region.uniform(2_u32)?;
        let mut plan = plan_of(region, move |graph| {
            let map = Expression::new("x + y + pair.x + pair.y + u32(step) * k");
            let map = map.value("step", step).uniform("k", k).input("pair", pairs);
            let input = graph.map2(a, b, map)?;
            Ok(graph.add(add_one(), Step { input, output })?.output)
        })?;
        assert_eq!(rerun(&mut plan, region)?, [2112, 2223, 2335]);
        assert_eq!((plan.stats().dispatches, plan.stats().fused), (1, 1));
        region.write(step, &[0.0])?;
        assert_eq!(rerun(&mut plan, region)?, [112, 223, 335]);
        Ok(())
    });
}

#[test]
fn a_predicate_can_compare_with_a_mean_that_the_gpu_has_computed() {
    let above_mean = GExecution::<(), (Words, Words)>::build(|graph, _, (items, wanted)| {
        let total = graph.add(reduce::sum(), items)?;
        let mean = graph.map::<u32>(total, "x / 5003u")?;
        let predicate = Expression::new("x > mean && wanted % 2u == 1u");
        graph.add(compact(predicate.value("mean", mean).input("wanted", wanted)), items)
    });
    let items = Vec::from_iter(random_words(1, 5003).into_iter().map(|word| word >> 16));
    let (wanted, mean) = (random_words(2, 5003), items.iter().sum::<u32>() / 5003);
    let kept = items.iter().zip(&wanted).filter(|&(&x, wanted)| x > mean && wanted % 2 == 1);
    let expected = Vec::from_iter(kept.map(|(&x, _)| x));
    on_both_paths(|region| {
        for input in [region.upload(&items)?, counted(region, &items, 100)?] {
            let layout = (input, region.upload(&wanted)?);
            assert_same(&output(region, &above_mean, layout)?, &expected, "above the mean");
        }
        Ok(())
    });
}

#[test]
fn a_value_is_the_one_that_its_buffer_had_when_the_map_was_added() -> Result<()> {
    let region = &mut new_region();
    let (items, factor) = (region.upload(&[1_u32, 2, 3])?, region.upload(&[10_u32])?);
    let output = region.buffer(3)?;
    let mut plan = plan_of(region, move |graph| {
        let input = graph.map(items, Expression::new("x * factor").value("factor", factor))?;
        graph.add(increment(), factor)?;
        Ok(graph.add(add_one(), Step { input, output })?.output)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [11, 21, 31]);
    assert_eq!(rerun(&mut plan, region)?, [12, 23, 34]);
    Ok(())
}

#[test]
fn a_map_is_written_out_if_its_reader_cannot_bind_its_inputs() -> Result<()> {
    // The device has eight storage buffers, of which the reader's outputs take two.
    let reader = GProgram::<(), (Words, Words, Words)>::each(
        "reader",
        |l| l.0,
        "_1[i] = _0[i]; _2[i] = 0u;",
    )?;
    for (inputs, fused) in [(6, Some(1)), (7, Some(0)), (8, None)] {
        let (region, reader) = (&mut new_region(), reader.clone());
        let buffers = (0..inputs).map(|k| region.upload(&[1_u32 << k]));
        let buffers = buffers.collect::<Result<Vec<_>>>()?;
        let (output, other) = (region.buffer(1)?, region.buffer(1)?);
        let plan = plan_of(region, move |graph| {
            let sums = graph.map(buffers[0], sum_with(&buffers[1..]))?;
            Ok(graph.add(&reader, (sums, output, other))?.1)
        });
        let Some(fused) = fused else {
            assert_error(plan, &["node `map` needs 9", "max_storage_buffers_per_shader_stage"]);
            continue;
        };
        let mut plan = plan?;
        assert_eq!(
            (rerun(&mut plan, region)?, plan.stats().fused),
            (vec![(1 << inputs) - 1], fused)
        );
    }
    Ok(())
}

#[test]
fn lengths_are_checked_on_the_host_or_the_gpu() -> Result<()> {
    let total = GExecution::build(|graph, _, [items, weights, bias]: [Words; 3]| {
        let map = Expression::new("x * weight + bias").input("weight", weights).value("bias", bias);
        let terms = graph.map::<u32>(items, map)?;
        graph.add(reduce::sum(), terms)
    });
    for on_gpu in 0..8 {
        let region = &mut new_region();
        let mut sum_of_ones = |lengths: [usize; 3]| {
            let [items, weights, bias] = [0, 1, 2].map(|k| match on_gpu >> k & 1 {
                0 => region.upload(&vec![1; lengths[k]]),
                _ => counted(region, &vec![1; lengths[k]], 4),
            });
            output(region, &total, [items?, weights?, bias?])
        };
        assert_eq!(sum_of_ones([3, 4, 1])?, [6]);
        assert_eq!(sum_of_ones([0, 0, 0])?, [0]);
        assert_error(
            sum_of_ones([3, 2, 1]),
            &["node `map`: `weight` needs at least 3 items but has 2"],
        );
        assert_error(
            sum_of_ones([3, 3, 0]),
            &["node `map`: `bias` needs at least 1 items but has 0"],
        );
    }
    Ok(())
}

#[test]
fn taint_flows_from_inputs_and_values() -> Result<()> {
    let ways = [Expression::input::<u32>, Expression::value::<u32>];
    for (with, is_fused) in ways.into_iter().flat_map(|with| [(with, true), (with, false)]) {
        let region = &mut new_region();
        let (many, items) = (region.upload(&[7_u32; 5])?, region.upload(&[1_u32, 2])?);
        let output = region.buffer(2)?;
        let mut plan = plan_of(region, move |graph| {
            let found = graph.transient(Size::counted(2))?;
            graph.add(push(), Step { input: many, output: found })?;
            let input = graph.map(items, with("x + found".into(), "found", found))?;
            if !is_fused {
                graph.materialize(input)?;
            }
            Ok(graph.add(add_one(), Step { input, output })?.output)
        })?;
        let report = plan.run(region)?.wait()?;
        assert!(matches!(read(region, output), Err(Error::Overflow { needed: 5, .. })));
        plan.grow(region, &report)?;
        assert_eq!((rerun(&mut plan, region)?, plan.stats().fused), (vec![9, 10], is_fused.into()));
    }
    Ok(())
}

#[test]
fn an_input_may_have_any_name_that_is_free() -> Result<()> {
    let region = &mut new_region();
    let (items, output) = (region.upload(&[1_u32, 2])?, region.buffer(2)?);
    for name in ["y", "max", "u32", "quad", "output"] {
        let mut plan = plan_of(region, move |graph| {
            let map = Expression::new(&format!("x + {name} * last")).input(name, items);
            let input = graph.map(items, map.value("last", items))?;
            Ok(graph.add(add_one(), Step { input, output })?.output)
        })?;
        assert_eq!((rerun(&mut plan, region)?, plan.stats().fused), (vec![3, 5], 1), "{name}");
    }
    Ok(())
}

#[test]
fn errors_name_the_input() -> Result<()> {
    let region = &mut new_region();
    let (items, foreign) = (region.upload(&[1_u32])?, new_region().upload(&[1_u32])?);
    let with = |source: &str, name| Expression::new(source).input(name, items);
    let helper = "fn scaled(a: u32) -> u32 { return a * w; }";
    for (expression, parts) in [
        (with("x", "x"), ["`x`", "the map's item"]),
        (with("x", "i"), ["`i`", "the item's position"]),
        (with("x", "loop"), ["`loop`", "reserved word"]),
        (with("x", "w").value("w", items), ["`w`", "two fields"]),
        (with("x * v", "w"), ["`v`", "gexec declares `x`, `w`, `i`"]),
        (with("scaled(x)", "w").helpers(helper), ["`w` is an input", "pass it as an argument"]),
        (with("x", "w").value("v", foreign), ["`v` of node `map`", "another region"]),
    ] {
        let plan = plan_of(region, move |graph| graph.map::<u32>(items, expression.clone()));
        assert_error(plan, &parts);
    }
    Ok(())
}
