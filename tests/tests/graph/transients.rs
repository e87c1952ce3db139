//! Transients read as zero, share memory, and belong to their plan.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

/// Leaves set bits in scratch buffers of these sizes, for the transients after it to reuse.
fn soil(graph: &mut Graph<'_>, sink: Words, lens: &[usize]) -> Result<()> {
    let mut dirty = Vec::new();
    for &len in lens {
        dirty.push(graph.uninit(len)?);
        graph.fill(dirty[dirty.len() - 1], u32::MAX)?;
    }
    dirty.into_iter().try_for_each(|buffer| graph.copy(buffer, sink))
}

#[test]
fn a_chain_of_100_uses_at_most_3_buffers_and_no_clears() {
    let chain = GExecution::<(), Words>::build(|graph, _, mut input| {
        for _ in 0..100 {
            let output = graph.transient(input)?;
            input = graph.add(add_one(), Step { input, output })?.output;
        }
        Ok(input)
    });
    on_both_paths(|region| {
        for input in [region.upload(&[1, 2, 3])?, counted(region, &[1, 2, 3], 3_000_000)?] {
            let (plan, _) = run(region, &chain, input)?;
            assert_eq!(read(region, plan.output())?, [101, 102, 103]);
            assert!(plan.stats().scratch_buffers <= 3, "{:?}", plan.stats());
            assert!(plan.stats().dispatches <= 102, "{:?}", plan.stats());
        }
        Ok(())
    });
}

#[test]
fn a_transient_is_zero_again_in_every_run() -> Result<()> {
    let region = &mut new_region();
    let data = region.transient(3);
    let mut plan = increment().compile(region, &(), data)?;
    for len in [3, 3, 1, 500] {
        region.set_len(data, len)?;
        assert_eq!(rerun(&mut plan, region)?, vec![1; len]);
    }
    Ok(())
}

#[test]
fn only_a_full_write_drops_the_clear() -> Result<()> {
    let region = &mut new_region();
    let (input, sink) = (region.upload(&[1, 2, 3, 4])?, region.buffer(4)?);
    let reverse = || GProgram::<(), Step>::builder("reverse").over(|_, l| l.input);
    for (program, expected, clears) in [
        (add_one(), [2, 3, 4, 5], 0),
        (reverse().overwrites("output").each("output[3u - i] = input[i];")?, [4, 3, 2, 1], 0),
        (reverse().each("output[3u - i] = input[i];")?, [4, 3, 2, 1], 1),
        (step("early", "if i == 1u { return; } output[i] = input[i];"), [1, 0, 3, 4], 1),
        (step("shadowed", "{ let i = i / 2u; output[i] = 1u; }"), [1, 1, 0, 0], 1),
        (step("adding", "output[i] += input[i];"), [1, 2, 3, 4], 1),
    ] {
        let name = program.name().to_owned();
        let mut plan = plan_with(region, &unoptimised(), move |graph| {
            soil(graph, sink, &[4])?;
            let output = graph.transient(input)?;
            graph.add(&program, Step { input, output })?;
            graph.copy(output, sink).map(|()| sink)
        })?;
        // The fill, the program and two copies.
        assert_eq!(plan.stats().dispatches, 4 + clears, "{name}");
        assert_eq!(rerun(&mut plan, region)?, expected, "{name}");
    }
    Ok(())
}

#[test]
fn a_skipped_write_leaves_zeros_wherever_the_length_lives() -> Result<()> {
    let region = &mut new_region();
    let (data, counters) = (region.upload(&[1, 2, 3])?, region.buffer(2)?);
    region.set_counter(data, counters, 1)?;
    let (on_host, on_gpu) = (region.uniform(0)?, region.buffer(1)?);
    for flag in [Flag::from(on_host), Flag::from(on_gpu)] {
        let mut plan = plan_of(region, move |graph| {
            let output = graph.transient(data)?;
            Ok(graph.add(add_one().when(move |_| flag), Step { input: data, output })?.output)
        })?;
        for (is_open, expected) in [(1, &[2, 3, 4][..]), (1, &[2]), (0, &[0; 3])] {
            region.set(on_host, is_open)?;
            region.write(on_gpu, &[is_open])?;
            region.set_len(data, expected.len())?;
            assert_eq!(rerun(&mut plan, region)?, expected);
        }
    }
    Ok(())
}

#[test]
fn an_overwritten_transient_starts_with_a_length_of_zero() -> Result<()> {
    let region = &mut new_region();
    for body in ["output_push(7u);", "output[i] = 7u; output_set_len(input_len());"] {
        let program = GProgram::<(), Step>::builder("write").over(|_, l| l.input);
        let program = program.overwrites("output").each(body)?;
        for input in [region.buffer(2)?, region.counted(2)?] {
            let program = program.clone();
            let mut plan = plan_of(region, move |graph| {
                let output = graph.transient(Size::counted(8))?;
                Ok(graph.add(&program, Step { input, output })?.output)
            })?;
            for len in [2, 2, 0] {
                region.set_len(input, len)?;
                assert_eq!(rerun(&mut plan, region)?, vec![7; len], "{body}");
            }
        }
    }
    Ok(())
}

#[test]
fn only_writes_to_unread_transients_are_culled() -> Result<()> {
    let region = &mut new_region();
    let (input, kept, unread) = (region.upload(&[1, 2])?, region.buffer(2)?, region.transient(2));
    let mut plan = plan_of(region, move |graph| {
        graph.add(add_one(), Step { input, output: unread })?;
        graph.add(add_one(), Step { input, output: kept }).map(drop)
    })?;
    plan.run(region)?;
    assert_eq!((plan.stats().dispatches, plan.stats().culled), (1, 1));
    assert_eq!(read(region, kept)?, [2, 3]);
    assert_error(read(region, unread), &["transient", "result"]);
    assert_error(region.write(unread, &[1]), &["transient", "`buffer`"]);
    Ok(())
}

#[test]
fn a_plan_owns_its_result_and_other_plans_follow_it() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[1_u32, 2])?;
    let before = region.allocated_bytes();
    let mut first = plan_of(region, move |graph| graph.map::<u32>(input, "x * 2u"))?;
    let doubled = first.output();
    let mut second = plan_of(region, move |graph| graph.map::<u32>(doubled, "x + 1u"))?;
    for len in [2, 1, 300] {
        region.write(input, &vec![3; len])?;
        first.run(region)?;
        assert_eq!(rerun(&mut second, region)?, vec![7; len]);
    }
    assert_error(region.free(&doubled), &["a plan owns it"]);
    drop(first);
    assert_error(read(region, doubled), &["freed"]);
    assert_error(second.run(region), &["`map`", "freed"]);
    drop(second);
    assert!(before < 1200 && region.allocated_bytes() == 1200);
    Ok(())
}

#[test]
fn what_a_gate_made_cannot_be_used_after_it() -> Result<()> {
    let region = &mut new_region();
    let flag = region.upload(&[1_u32])?;
    let escaping = plan_of(region, move |graph| {
        let mut made = flag;
        graph.when(flag, (), |graph, ()| graph.transient(1).map(|inner| made = inner))?;
        Ok(made)
    });
    assert_error(escaping, &["made inside", "carried state"]);
    Ok(())
}
