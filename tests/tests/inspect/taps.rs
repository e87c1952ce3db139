use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::{HOSTILE, Items, Step, bump, step};

/// `2x + 1` through a fused map and shared transients, with a culled node on the side.
fn chain() -> GExecution<(), GBuffer<u32>> {
    GExecution::build(|graph, _, input| {
        let apply = |graph: &mut Graph<'_>, name, body, input| {
            let output = graph.transient(input)?;
            graph.add(step(name, body), Step { input, output }).map(|_| output)
        };
        let doubled = graph.map(input, "x * 2u")?;
        let mut items = apply(graph, "add", "output[i] = input[i] + 1u;", doubled)?;
        apply(graph, "unread", "output[i] = input[i] + 100u;", items)?;
        for _ in 0..4 {
            items = apply(graph, "flip", "output[i] = ~input[i];", items)?;
        }
        Ok(items)
    })
}

#[test]
fn shared_fused_and_culled_buffers_can_be_tapped_and_the_result_stays() {
    on_both_paths(|region| {
        for input in [region.upload(&[1, 2, 3])?, counted(region, &[1, 2, 3], 3_000_000)?] {
            let (mut plan, _) = run(region, chain(), input)?;
            let before = plan.stats();
            let cases: [(_, [u32; 3]); 6] = [
                ("map", [2, 4, 6]),
                ("add.input", [2, 4, 6]),
                ("add", [3, 5, 7]),
                ("unread.output", [103, 105, 107]),
                ("flip", [!3, !5, !7]),
                ("flip#2", [3, 5, 7]),
            ];
            let taps = cases.iter().map(|(name, _)| plan.tap::<u32>(region, name));
            let taps = taps.collect::<Result<Vec<_>>>()?;
            assert_eq!(read(region, taps[0])?, [0; 0], "it is empty before a run");
            plan.run(region)?.wait()?;
            for (&tap, (name, expected)) in taps.iter().zip(cases) {
                assert_eq!(read(region, tap)?, expected, "{name}");
            }
            assert_eq!(read(region, plan.output())?, [3, 5, 7]);

            taps.iter().try_for_each(|&tap| plan.untap(region, tap))?;
            assert_error(read(region, taps[0]), &["freed"]);
            assert_error(plan.untap(region, plan.output()), &["not a tap"]);
            assert_eq!((plan.stats().dispatches, plan.stats().fused), (before.dispatches, 1));
            plan.run(region)?.wait()?;
            assert_eq!(read(region, plan.output())?, [3, 5, 7]);
        }
        Ok(())
    });
}

#[test]
fn a_tap_follows_lengths_and_capacities() {
    on_both_paths(|region| {
        let input = region.upload(&[1, 2, 3])?;
        let mut plan = chain().compile(region, &(), input)?;
        let tap = plan.tap::<u32>(region, "add")?;
        for len in [2, 0, 1000] {
            region.reserve(input, len)?;
            region.write(input, &vec![5; len])?;
            plan.run(region)?;
            assert_eq!(read(region, tap)?, vec![11; len]);
        }
        Ok(())
    });
}

#[test]
fn a_tap_in_a_loop_has_the_last_iteration_that_ran_or_the_one_asked_for() {
    let count_down = step("count", "output[i] = input[i] - 1u;");
    let pipeline = GExecution::<(), Step>::build(move |graph, _, state| {
        let is_zero = |state: &Step| !Flag::from(state.input);
        graph.repeat_until(10, state, is_zero, |graph, state| {
            graph.add(&count_down, state)?;
            Ok(Step { input: state.output, output: state.input })
        })
    });
    on_both_paths(|region| {
        let state = Step { input: region.buffer(2)?, output: region.buffer(2)? };
        let mut plan = pipeline.compile(region, &(), state)?;
        let last = plan.tap::<u32>(region, "loop/count")?;
        let third = plan.tap::<u32>(region, "loop/count[2].input")?;
        assert_error(plan.tap::<u32>(region, "loop/count[10]"), &["from 0 to 9"]);
        let cases = [(5, vec![0, 15], vec![3, 18]), (1, vec![0, 19], vec![]), (0, vec![], vec![])];
        for (start, in_last, in_third) in cases {
            region.write(state.input, &[start, 20])?;
            assert_eq!(plan.run(region)?.wait()?.loops()[0].iterations, start);
            assert_eq!((read(region, last)?, read(region, third)?), (in_last, in_third));
            assert_eq!(read(region, state.input)?, [0, 20 - start]);
        }
        Ok(())
    });
}

#[derive(Clone, Copy, GLayout)]
struct Tally {
    input: GBuffer<f32>,
    pairs: GBuffer<[f32; 2]>,
    total: GBuffer<Atomic<u32>>,
}

#[test]
fn taps_are_typed_and_wrong_names_list_the_right_ones() -> Result<()> {
    let body = "if input[i] > 1.0 { pairs_push(vec2(input[i], 0.5)); } atomicAdd(&total[0], 2u);";
    let tally = GProgram::<(), Tally>::each("tally", |l| l.input, body)?;
    let pipeline = GExecution::<(), GBuffer<f32>>::build(move |graph, _, input| {
        let (pairs, total) = (graph.transient(Size::counted(8))?, graph.transient::<u32>(1)?);
        graph.add(&tally, Tally { input, pairs, total: total.atomic() })?;
        graph.fill(pairs, [7.0, 8.0])?;
        Ok(input)
    });
    let region = &mut GBufferRegion::new(baseline());
    let input = region.upload(&[1.0, 2.0])?;
    let mut plan = pipeline.named("step").compile(region, &(), input)?;
    assert_error(plan.tap::<u32>(region, "fill"), &["no such node", "`step/fill`, `step/tally`"]);
    assert_error(plan.tap::<u32>(region, "step/tally[x]"), &["no such node"]);
    assert_error(plan.tap::<u32>(region, "step/tally"), &["exactly one", "`.pairs`, `.total`"]);
    assert_error(plan.tap::<u32>(region, "step/tally.sum"), &["no such buffer", "`.total`"]);
    assert_error(plan.tap::<u32>(region, "step/tally.input"), &["`f32`, not `u32`"]);
    assert_error(plan.tap::<u32>(&mut GBufferRegion::new(baseline()), "step/fill"), &["region"]);

    let pairs = plan.tap::<[f32; 2]>(region, "step/tally.pairs")?;
    let total = plan.tap::<u32>(region, "step/tally.total")?;
    let filled = plan.tap::<[f32; 2]>(region, "step/fill")?;
    plan.run(region)?;
    assert_eq!(read(region, pairs)?, [[2.0, 0.5]]);
    assert_eq!(read(region, total)?, [4]);
    assert_eq!(read(region, filled)?, [[7.0, 8.0]]);
    drop(plan);
    assert_error(read(region, total), &["freed"]);
    Ok(())
}

#[test]
fn any_name_can_be_tapped_and_taps_rename_no_node() -> Result<()> {
    let names = [HOSTILE, "a", "a.items", "a[0]", "copy", "zero", "zero"];
    let pipeline = GExecution::<(), Items>::build(move |graph, _, items| {
        names.into_iter().try_fold(items, |items, name| graph.add(bump(name), items))
    });
    let region = &mut GBufferRegion::new(baseline());
    let items = Items { items: region.upload(&[0])? };
    let mut plan = pipeline.compile(region, &(), items)?;
    let taps = names[..6].iter().chain(&["zero#2"]).map(|name| plan.tap::<u32>(region, name));
    let taps = taps.collect::<Result<Vec<_>>>()?;
    plan.run(region)?;
    for (count, tap) in (1..).zip(taps) {
        assert_eq!(read(region, tap)?, [count]);
    }
    Ok(())
}

#[test]
fn any_iteration_of_a_rolled_loop_can_be_tapped() -> Result<()> {
    let region = &mut GBufferRegion::new(baseline());
    let layout = crate::Items { items: region.upload(&[0])? };
    let nested = crate::bump("bump").repeat(|_| 50).repeat(|_| 20);
    let mut plan = nested.compile_with(region, &(), layout, &as_if_large())?;
    assert_error(plan.tap::<u32>(region, "repeat/repeat/bump[1000]"), &["from 0 to 999"]);
    let names = ["[0]", "[477]", "[999]", ""].map(|suffix| format!("repeat/repeat/bump{suffix}"));
    let taps = names.map(|name| plan.tap::<u32>(region, &name).unwrap());
    assert!(plan.stats().rolled > 500);
    plan.run(region)?.wait()?;
    assert_eq!(taps.map(|tap| read(region, tap).unwrap()[0]), [1, 478, 1000, 1000]);
    Ok(())
}
