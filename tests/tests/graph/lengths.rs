//! Lengths on the host, on the GPU, and in the application's own counters.

use gexec::prelude::*;
use gexec::{Result, wgpu};
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_grid_past_65535_workgroups_writes_every_item_once() -> Result<()> {
    let program = GProgram::<(), Words>::builder("number").over(|_, &data| data);
    let program = program.workgroup_size([64, 1, 1]).each("data[i] += i + 1u;")?;
    let region = &mut new_region();
    for len in [4_194_240, 4_194_241] {
        let expected = Vec::from_iter((1..=len as u32).chain([0]));
        for data in [region.buffer(len + 1)?, region.counted(len + 1)?] {
            region.set_len(data, len)?;
            run(region, &program, data)?;
            assert!(region.read_range(data, ..)?.wait()? == expected, "{len} items");
            region.free(&data)?;
        }
    }
    Ok(())
}

#[test]
fn grids_count_with_x_fastest_also_when_they_are_folded() -> Result<()> {
    type Grid = (Words, GUniform<[u32; 3]>);
    let body = "_0[i] += 1u + xyz.x + grid_size().x * (xyz.y + grid_size().y * xyz.z);";
    let program = GProgram::<(), Grid>::builder("grid").over(|_, l| l.1);
    let program = program.workgroup_size([2, 1, 2]).each(body)?;
    let region = &mut new_region();
    let (data, size) = (region.buffer(0)?, region.uniform([1; 3])?);
    let mut plan = program.map(|l| l.0).compile(region, &(), (data, size))?;
    for sides in [[5, 3, 7], [3, 66_000, 1], [0, 70_000, 2], [1, 1, 1]] {
        let len = sides.iter().product::<u32>();
        region.set(size, sides)?;
        region.write(data, &vec![0; len as usize])?;
        assert_same(&rerun(&mut plan, region)?, &Vec::from_iter(1..=len), format!("{sides:?}"));
    }
    region.set(size, [u32::MAX; 3])?;
    assert_error(plan.run(region), &["`grid`", "item limit"]);
    Ok(())
}

#[test]
fn programs_see_the_length_and_not_the_capacity() {
    let body = "output[i] = 1000u * input_capacity() + 100u * arrayLength(&input) + item_count();";
    on_both_paths(|region| {
        for input in [region.buffer(5)?, region.counted(5)?] {
            let output = region.buffer(4)?;
            let mut plan = step("measure", body).map(|l| l.output).compile(
                region,
                &(),
                Step { input, output },
            )?;
            for (len, expected) in
                [(0, [0; 4]), (3, [5303, 5303, 5303, 0]), (1, [5101, 5303, 5303, 0])]
            {
                region.set_len(input, len)?;
                assert_eq!(rerun(&mut plan, region)?, expected);
            }
        }
        Ok(())
    });
}

#[test]
fn a_capacity_of_zero_is_valid() -> Result<()> {
    let region = &mut new_region();
    for input in [region.upload::<u32>(&[])?, region.counted(0)?] {
        let mut plan = plan_of(region, move |graph| {
            let (input, output) = (graph.map(input, "x * 2u")?, graph.transient(input)?);
            Ok(graph.add(add_one(), Step { input, output })?.output)
        })?;
        assert_eq!(rerun(&mut plan, region)?, []);
        region.write(input, &[1, 2])?;
        assert_eq!(rerun(&mut plan, region)?, [3, 5]);
    }
    Ok(())
}

#[test]
fn a_second_input_that_is_too_short_is_an_error_until_it_is_longer() -> Result<()> {
    let program = GProgram::<(), [Words; 3]>::each("sum", |l| l[0], "_2[i] = _0[i] + _1[i];")?;
    let region = &mut new_region();
    for (kinds, is_map) in (0..4).flat_map(|kinds| [(kinds, false), (kinds, true)]) {
        let [first, second] = [1, 2].map(|bit| match kinds & bit {
            0 => region.buffer(3).unwrap(),
            _ => region.counted(3).unwrap(),
        });
        region.write(first, &[1, 2, 3])?;
        region.write(second, &[10, 20])?;
        let program = program.clone();
        let mut plan = plan_of(region, move |graph| match is_map {
            true => graph.map2(first, second, "x + y"),
            false => {
                let sums = graph.transient(first)?;
                Ok(graph.add(&program, [first, second, sums])?[2])
            }
        })?;
        let parts = [if is_map { "`map`" } else { "`sum`: `_1`" }, "at least 3", "has 2"];
        assert_error(rerun(&mut plan, region), &parts);
        if kinds != 0 {
            assert_error(read(region, plan.output()), &parts);
        }
        assert_eq!((read(region, first)?, read(region, second)?), (vec![1, 2, 3], vec![10, 20]));
        region.write(second, &[10, 20, 30])?;
        assert_eq!(rerun(&mut plan, region)?, [11, 22, 33]);
    }
    Ok(())
}

#[test]
fn an_output_that_is_too_short_for_a_gpu_length_is_an_error() -> Result<()> {
    let region = &mut new_region();
    let (input, output) = (counted(region, &[1, 2, 3], 0)?, region.buffer(2)?);
    let mut plan = plan_of(region, move |graph| {
        let output = graph.fit(output, input)?;
        Ok(graph.add(add_one(), Step { input, output })?.output)
    })?;
    assert_error(rerun(&mut plan, region), &["at least 3", "has 2"]);
    assert_error(read(region, output), &["at least 3"]);
    region.set_len(input, 1)?;
    assert_eq!(rerun(&mut plan, region)?, [2]);
    assert_eq!(region.len(output)?, Some(2));
    Ok(())
}

#[test]
fn a_cast_has_the_whole_items_within_the_length() -> Result<()> {
    let region = &mut new_region();
    for words in [region.upload(&[1, 2, 3, 4, 5])?, counted(region, &[1, 2, 3, 4, 5], 3)?] {
        let pairs = words.cast::<[u32; 2]>();
        assert_eq!(read(region, pairs)?, [[1, 2], [3, 4]]);
        let swapped = move |graph: &mut Graph<'_>| Ok(graph.map::<[u32; 2]>(pairs, "x.yx")?.cast());
        assert_eq!(evaluate::<u32>(region, swapped)?, [2, 1, 4, 3]);
    }
    let pairs = region.buffer::<[u32; 2]>(2)?;
    assert_error(region.set_len(pairs.cast::<u32>(), 3), &["12 bytes", "whole items of 8"]);
    Ok(())
}

#[test]
fn a_counter_of_the_users_own_is_a_length_and_a_draw_argument() -> Result<()> {
    #[derive(Clone, Copy, GLayout)]
    struct Emit {
        items: Words,
        draw: GBuffer<Atomic<u32>>,
        count: GUniform<u32>,
    }
    let body = "let at = atomicAdd(&draw[1], 1u); if at < items_capacity() { items[at] = 7u; }";
    let emit = GProgram::<(), Emit>::each("emit", |l| l.count, body)?;
    let region = &mut new_region();
    let (items, draw, count) =
        (region.buffer(4)?, region.upload(&[6, 0, 0, 0])?, region.uniform(3)?);
    region.set_counter(items, draw, 1)?;
    region.add_usages(draw, wgpu::BufferUsages::INDIRECT)?;
    let mut plan = plan_of(region, move |graph| {
        graph.set_len(items, 0)?;
        graph.add(&emit, Emit { items, draw: draw.atomic(), count })?;
        graph.add(increment(), items)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [8; 3]);
    assert_eq!((read(region, draw)?, region.len(items)?), (vec![6, 3, 0, 0], None));
    assert!(region.raw(draw)?.buffer.usage().contains(wgpu::BufferUsages::INDIRECT));

    region.set(count, 9)?;
    assert_eq!(plan.run(region)?.wait()?.overflows()[0].needed, 9);
    assert_eq!(region.read_truncated(draw)?.wait()?, [6, 4, 0, 0]);
    Ok(())
}

#[test]
fn a_graph_counts_by_any_word_and_stores_lengths_in_any_word() -> Result<()> {
    let region = &mut new_region();
    let (data, words) = (region.upload(&[1, 2, 3, 4])?, region.upload(&[9, 9, 2])?);
    let bounded = GProgram::<(), Step>::each(
        "bounded",
        |l| Extent::counter(l.input, 0, l.output.length()),
        "output[i] *= 10u;",
    )?;
    let first = evaluate(region, move |graph| {
        let first = graph.counted_by(data, words, 2)?;
        graph.add(increment(), first)?;
        graph.store_len(first, words, 1)?;
        graph.add(&bounded, Step { input: words, output: data })?;
        Ok(first)
    })?;
    assert_eq!(first, [20, 30]);
    assert_eq!((read(region, data)?, read(region, words)?), (vec![20, 30, 30, 40], vec![9, 2, 2]));
    Ok(())
}

#[test]
fn counting_by_a_word_in_a_loop_adds_as_many_nodes_each_time() -> Result<()> {
    let region = &mut new_region();
    let (data, counter) = (region.buffer(50)?, region.buffer(1)?);
    let mut plan = plan_of(region, move |graph| {
        graph.repeat(50, data, |graph, data| {
            let first = graph.counted_by(data, counter, 0)?;
            graph.add(increment(), counter)?;
            graph.add(increment(), first).map(|_| data)
        })
    })?;
    assert_eq!(rerun(&mut plan, region)?, Vec::from_iter((1..=50).rev()));
    assert!(plan.stats().dispatches <= 4 * 50 + 1, "{:?}", plan.stats());
    Ok(())
}

#[test]
fn a_program_that_pushes_to_its_own_domain_runs_over_the_length_before() -> Result<()> {
    let region = &mut new_region();
    let data = counted(region, &[5; 300], 1000)?;
    assert_eq!(output(region, in_place("split", "data_push(data[i]);"), data)?, [5; 600]);
    Ok(())
}

#[test]
fn misused_lengths_and_counters_are_errors() -> Result<()> {
    let region = &mut new_region();
    let (input, output) = (region.upload(&[1, 2])?, region.buffer(2)?);
    assert_error(run(region, push(), Step { input, output }), &["`push`", "`output`", "counted"]);
    assert_error(plan_of(region, move |graph| graph.set_len(output, 1)), &["`set_len`", "counted"]);
    assert_error(
        plan_of(region, move |graph| graph.store_len(1, output, 2)),
        &["word 2", "2 words"],
    );
    assert_error(plan_of(region, move |graph| graph.require_len(input, -1)), &["-1", "negative"]);
    assert_error(region.set_counter(output, input, 2), &["no word 2"]);
    assert_error(region.set_counter(output, output, 0), &["its own length"]);
    region.set_counter(output, input, 0)?;
    region.free(&input)?;
    assert_error(read(region, output), &["the counter of", "freed"]);
    Ok(())
}

#[test]
fn the_grid_of_a_counted_buffer_is_as_long_as_the_buffer() -> Result<()> {
    let region = &mut new_region();
    let data = counted(region, &[0_u32; 3], 100)?;
    let body = "data[i] = grid_size().x * grid_size().y * grid_size().z;";
    let measure = GProgram::<(), GBuffer<u32>>::each("measure", |data| *data, body)?;
    assert_eq!(output(region, measure, data)?, [3; 3]);
    Ok(())
}
