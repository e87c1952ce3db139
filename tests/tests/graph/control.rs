//! Gates and loops.

use gexec::prelude::*;
use gexec::{Report, Result};
use gexec_tests::*;

use crate::common::*;

fn ping_pong() -> GExecution<(), Step> {
    add_one().map(|l| Step { input: l.output, output: l.input })
}

fn count_down() -> GExecution<(), Words> {
    in_place("count_down", "data[i] -= 1u;").into_execution()
}

fn loops(report: &Report) -> Vec<(&str, u32, bool)> {
    report.loops().iter().map(|each| (&*each.name, each.iterations, each.finished)).collect()
}

#[test]
fn repeat_leaves_its_state_in_the_handles_passed_in() -> Result<()> {
    let region = &mut new_region();
    for count in 0..4 {
        let step = Step { input: region.upload(&[1, 2])?, output: region.buffer(2)? };
        let (plan, _) = run_with(region, ping_pong().repeat(move |_| count), step, &unoptimised())?;
        assert_eq!(plan.output().input, step.input);
        assert_eq!(read(region, step.input)?, [1 + count, 2 + count]);
        assert!(count % 2 == 1 || plan.stats().dispatches == count as usize);
    }
    Ok(())
}

#[test]
fn a_loop_tests_first_and_ends_in_the_handles_passed_in() {
    // The first item reaches zero after as many steps as it is short of 2³².
    let pipeline = ping_pong().repeat_until(|_| 10, |l| !Flag::from(l.input));
    on_both_paths(|region| {
        for count in 0..4_u32 {
            let step = Step {
                input: region.upload(&[count.wrapping_neg(), 7])?,
                output: region.buffer(2)?,
            };
            let (_, report) = run(region, &pipeline, step)?;
            assert_eq!(read(region, step.input)?, [0, 7 + count]);
            assert_eq!(loops(&report), [("loop", count, true)]);
        }
        Ok(())
    });
}

#[test]
fn a_loop_that_writes_its_own_dispatch_size_counts_down_from_5() -> Result<()> {
    let body = "output[i] += 1u; if i == 0u { input_set_len(input_len() - 1u); }";
    let pipeline = step("shrink", body).repeat_until(|_| 20, |l| Flag::empty(l.input));
    let region = &mut new_region();
    // The larger capacity is dispatched indirectly.
    for spare in [0, 3_000_000] {
        let step = Step { input: counted(region, &[0; 5], spare)?, output: region.buffer(5)? };
        assert_eq!(loops(&run(region, &pipeline, step)?.1), [("loop", 5, true)]);
        assert_eq!(read(region, step.output)?, [5, 4, 3, 2, 1]);
    }
    Ok(())
}

#[test]
fn an_unfinished_loop_goes_on_in_the_next_run_under_any_limit() -> Result<()> {
    let pipeline = count_down().repeat_until(|_| 4, |&left| !Flag::from(left)).named("solve");
    let region = &mut new_region();
    let left = region.upload(&[10])?;
    let mut plan = pipeline.compile(region, &(), left)?;
    for (limit, iterations, finished) in
        [(4, 4, false), (0, 0, false), (2, 2, false), (4, 4, true), (4, 0, true)]
    {
        plan.limit_loop("solve", limit)?;
        let report = plan.run(region)?.wait()?;
        assert_eq!(loops(&report), [("solve/loop", iterations, finished)]);
        assert_eq!(report.finished(), finished);
    }
    assert_error(plan.limit_loop("solve/loop", 5), &["5", "maximum of 4"]);
    assert_error(plan.limit_loop("other", 1), &["other", "solve/loop"]);

    plan.limit_loop("solve", 1)?;
    region.write(left, &[10; 100])?;
    assert_eq!(rerun(&mut plan, region)?, [9; 100]);
    Ok(())
}

#[test]
fn loops_nest_and_each_has_its_own_index() -> Result<()> {
    let region = &mut new_region();
    let (outer, inner, log) = (region.upload(&[3])?, region.buffer(1)?, region.counted(20)?);
    let note = GProgram::<(), Words>::each("note", |_| 1, "data_push(loop_iteration());")?;
    let is_zero = |&left: &Words| !Flag::from(left);
    let mut plan = plan_of(region, move |graph| {
        graph.repeat_until(5, outer, is_zero, |graph, outer| {
            graph.copy(outer, inner)?;
            graph.repeat_until(5, inner, is_zero, |graph, inner| {
                graph.add(&note, log)?;
                graph.add(count_down(), inner)
            })?;
            graph.add(&note, log)?;
            graph.add(count_down(), outer)
        })
    })?;
    assert_eq!(loops(&plan.run(region)?.wait()?), [("loop", 3, true), ("loop/loop", 6, true)]);
    assert_eq!(read(region, log)?, [0, 1, 2, 0, 0, 1, 1, 0, 2]);
    Ok(())
}

#[test]
fn every_kind_of_flag_gates_programs_copies_and_clears() -> Result<()> {
    let region = &mut new_region();
    let (words, switch) = (region.buffer(2)?, region.uniform(0)?);
    let (on_host, on_gpu) = (region.buffer::<u32>(1)?, region.counted::<u32>(1)?);
    let flags =
        [Flag::word(words, 1), switch.into(), on_host.length().into(), !Flag::empty(on_gpu)];
    for (flag, is_negated) in flags.into_iter().flat_map(|flag| [(flag, false), (!flag, true)]) {
        let Step { input, output } = Step { input: region.buffer(1)?, output: region.buffer(1)? };
        let mut plan = plan_of(region, move |graph| {
            graph.when(flag, (), |graph, ()| {
                graph.add(increment(), input)?;
                graph.copy(input, output)?;
                graph.clear(input)
            })
        })?;
        for value in [0, 1] {
            region.write(words, &[1 - value, value])?;
            region.set(switch, value)?;
            [on_host, on_gpu].into_iter().try_for_each(|b| region.set_len(b, value as usize))?;
            [input, output].into_iter().try_for_each(|buffer| region.write(buffer, &[5]))?;
            plan.run(region)?;
            let expected = if (value == 1) != is_negated { [0, 6] } else { [5, 5] };
            assert_eq!(
                [read(region, input)?, read(region, output)?].concat(),
                expected,
                "{flag:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_gate_stays_open_when_its_body_unsets_the_flag() -> Result<()> {
    let region = &mut new_region();
    let flag = region.upload(&[1])?;
    let pipeline = count_down().then(increment().repeat(|_| 3)).when(|&flag| flag);
    assert_eq!(output(region, pipeline, flag)?, [3]);
    Ok(())
}

#[test]
fn state_that_cannot_be_carried_is_an_error() -> Result<()> {
    let region = &mut new_region();
    let (data, short, list) = (region.buffer::<u32>(3)?, region.buffer(2)?, region.counted(3)?);
    let uniforms = [region.uniform(1_u32)?, region.uniform(2)?];
    let replaced_by = |region: &mut GBufferRegion, other| {
        evaluate(region, move |graph| graph.repeat(1, data, |_, _| Ok(other)))
    };
    assert_error(replaced_by(region, short), &["carry data", "at least 3", "has 2"]);
    assert_error(replaced_by(region, list), &["carried `data`", "counted"]);
    let swapped = plan_of(region, move |graph| graph.when(data, uniforms, |_, [a, b]| Ok([b, a])));
    assert_error(swapped, &["only buffers"]);
    let longer =
        plan_of(region, move |graph| graph.when(data, vec![data], |_, _| Ok(vec![data; 2])));
    assert_error(longer, &["1 handles", "returns 2"]);
    Ok(())
}
