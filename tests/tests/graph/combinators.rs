//! Each combinator of `GExecution`, and the graph's own nodes.

use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::*;

use crate::common::*;

fn double() -> GExecution<(), Words> {
    in_place("double", "data[i] *= 2u;").into_execution()
}

/// Increments the first `P` items.
fn increment_first() -> GProgram<u32, Words> {
    GProgram::builder("first").over(|&count: &u32, _| count).each("data[i] += 1u;").unwrap()
}

fn squares() -> GExecution<(), Words> {
    GExecution::<(), Words>::build(|graph, _, input| graph.map(input, "x * x")).named("squares")
}

fn applied<P: gexec::Params>(execution: &GExecution<P, Words>, params: P) -> Result<Vec<u32>> {
    let region = &mut new_region();
    let data = region.upload(&[1, 2, 3])?;
    rerun(&mut execution.compile(region, &params, data)?, region)
}

#[test]
fn new_does_nothing() -> Result<()> {
    assert_eq!(applied(&GExecution::new(), ())?, [1, 2, 3]);
    Ok(())
}

#[test]
fn then_runs_on_the_result_and_leaves_its_parts_usable() -> Result<()> {
    let (first, second) = (increment(), squares());
    assert_eq!(applied(&first.then(&second), ())?, [4, 9, 16]);
    assert_eq!(applied(&second.then(&first), ())?, [2, 5, 10]);
    assert_eq!(applied(&first, ())?, [2, 3, 4]);
    Ok(())
}

#[test]
fn add_program_picks_parameters_and_a_layout_and_keeps_the_result() -> Result<()> {
    let pipeline = squares().ignore_params::<(u32, u32)>();
    let pipeline = pipeline.add_program(increment_first(), |counts| counts.1, |&input| input);
    let region = &mut new_region();
    let data = region.upload(&[1, 2, 3])?;
    assert_eq!(rerun(&mut pipeline.compile(region, &(3, 2), data)?, region)?, [1, 4, 9]);
    assert_eq!(read(region, data)?, [2, 3, 3]);
    Ok(())
}

#[test]
fn add_program_refuses_to_discard_an_output() {
    let discarding = GExecution::new().add_program(squares(), |_| (), |&input| input);
    let error = assert_error(applied(&discarding, ()), &["squares/map", "`_into`"]);
    assert!(matches!(error, Error::DiscardedOutput { .. }));
}

#[test]
fn zip_runs_both_on_the_layout_in_order_and_map_picks() -> Result<()> {
    let both = squares().zip(double());
    assert_eq!(applied(&both.map(|(squares, _)| squares), ())?, [1, 4, 9]);
    assert_eq!(applied(&both.map(|(_, doubled)| doubled), ())?, [2, 4, 6]);
    assert_eq!(applied(&double().zip(squares()).map(|both| both.1), ())?, [4, 16, 36]);
    Ok(())
}

#[test]
fn flat_map_chooses_from_the_parameters_and_the_result() -> Result<()> {
    let pipeline = squares().ignore_params().flat_map(|&uses_result: &bool, result| {
        double().contramap(move |&layout| if uses_result { result } else { layout }).ignore_params()
    });
    assert_eq!(applied(&pipeline, true)?, [2, 8, 18]);
    assert_eq!(applied(&pipeline, false)?, [2, 4, 6]);
    Ok(())
}

#[test]
fn parameters_reach_domains_and_counts() -> Result<()> {
    let first = increment_first();
    assert_eq!(applied(&first.repeat(|&count| 10 * count), 2)?, [21, 22, 3]);
    assert_eq!(applied(&first.contramap_params(|text: &&str| text.len() as u32), "x")?, [2, 2, 3]);
    let built = GExecution::<u32, Words>::build(|graph, &count, data| {
        (1..=count).try_fold(data, |data, count| graph.add_with(increment_first(), &count, data))
    });
    assert_eq!(applied(&built, 3)?, [4, 4, 4]);
    Ok(())
}

#[test]
fn named_groups_appear_in_errors() {
    let first = |count| increment_first().contramap_params(move |_| count);
    let pipeline = first(1).then(first(4)).named("inner").named("outer");
    assert_error(
        applied(&pipeline, ()),
        &["`outer/inner/first#2`", "`data`", "at least 4", "has 3"],
    );
}

#[test]
fn an_error_in_build_is_the_error_of_compile() {
    let failing = GExecution::<(), Words>::build(|_, _, _| Err(Error::invalid("size", "too odd")));
    assert_error(applied(&increment().then(failing), ()), &["size: too odd"]);
}

#[test]
fn fill_copy_and_clear_keep_within_the_length_at_tile_edges() -> Result<()> {
    let region = &mut new_region();
    for source in [region.buffer::<[u32; 3]>(400)?, region.counted(400)?] {
        let destination = region.buffer(400)?;
        let mut plan = plan_of(region, move |graph| {
            graph.fill(source, [1, 2, 3])?;
            graph.copy(source, destination)?;
            graph.clear(source)
        })?;
        for len in [0, 1, 2, 341, 342, 400] {
            [source, destination].into_iter().try_for_each(|b| region.write(b, &[[9; 3]; 400]))?;
            region.set_len(source, len)?;
            plan.run(region)?;
            for (buffer, item) in [(source, [0; 3]), (destination, [1, 2, 3])] {
                let expected = [vec![item; len], vec![[9; 3]; 400 - len]].concat();
                assert_same(&region.read_range(buffer, ..)?.wait()?, &expected, len);
            }
        }
    }
    Ok(())
}

#[test]
fn one_buffer_read_and_written_works_in_one_binding_and_is_an_error_in_two() -> Result<()> {
    let region = &mut new_region();
    let data = region.upload(&[1, 2, 0, 0])?;
    let halves = GProgram::<(), Words>::each("halves", |_| 2, "data[i + 2u] = data[i];")?;
    assert_eq!(output(region, halves, data)?, [1, 2, 1, 2]);

    let own = own_buffer(baseline(), &[0; 128], READABLE);
    let (front, back) = (region.import(&own, ..256)?, region.import(&own, 256..)?);
    for (input, output) in [(data, data), (front, back)] {
        let result = run(region, add_one(), Step { input, output });
        let error = assert_error(result, &["`add_one`", "`input`", "`output`"]);
        assert!(matches!(error, Error::Aliased { .. }));
        assert_error(plan_of(region, move |graph| graph.copy(input, output)), &["`copy`", "same"]);
    }
    let sum = GProgram::<(), [Words; 3]>::each("sum", |l| l[0], "_2[i] = _0[i] + _1[i];")?;
    let sums = region.buffer(4)?;
    run(region, sum, [data, data, sums])?;
    assert_eq!(read(region, sums)?, [2, 4, 2, 4]);
    Ok(())
}

#[test]
fn independent_chains_run_by_level_and_give_the_same() -> Result<()> {
    let region = &mut new_region();
    let inputs = (0..16).map(|start| region.upload(&[start])).collect::<Result<Vec<_>>>()?;
    let chains = GExecution::<(), Vec<Words>>::build(|graph, _, inputs| {
        let mut link = |input, _| {
            let output = graph.transient(input)?;
            Ok(graph.add(add_one(), Step { input, output })?.output)
        };
        inputs
            .into_iter()
            .map(|input| (0..6).try_fold(input, &mut link))
            .collect::<Result<Vec<_>>>()
    });
    let (plan, _) = run_with(region, chains, inputs, &unoptimised())?;
    assert_eq!(plan.stats().passes, 6);
    for (buffer, expected) in plan.output().into_iter().zip(6..) {
        assert_eq!(read(region, buffer)?, [expected]);
    }
    Ok(())
}
