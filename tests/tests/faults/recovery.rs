//! A run that fits cures the taint of the one before it, though few of its writes can be proved to
//! overwrite anything.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn grow_cures_what_a_closed_gate_never_wrote() -> Result<()> {
    let region = &mut new_region();
    let (n, fallback) = (region.uniform(10)?, region.upload(&[5_u32])?);
    let mut plan = plan_of(region, move |graph| {
        let found = ones_in_room_for_four(graph, n)?;
        graph.when(Flag::empty(found), (), |graph, ()| graph.fill(fallback, 7))
    })?;
    let report = plan.run(region)?.wait()?;
    plan.grow(region, &report)?;
    plan.run(region)?;
    assert_eq!(read(region, fallback)?, [5]);
    Ok(())
}

#[test]
fn grow_cures_an_output_that_one_plan_writes_and_another_updates() -> Result<()> {
    let region = &mut new_region();
    let (n, found, out) = (region.uniform(5)?, region.counted(4)?, region.buffer(5)?);
    let mut fill = plan_of(region, move |graph| refill(graph, n, found))?;
    let mut scan = scan::inclusive_into().compile(region, &(), (found, out))?;
    let add = GProgram::<(), (Words, Words)>::each("add", |l| l.0, "_1[i] += _0[i];")?;
    let mut add = add.compile(region, &(), (found, out))?;
    for _ in 0..2 {
        let report = fill.run(region)?.wait()?;
        scan.run(region)?;
        add.run(region)?;
        fill.grow(region, &report)?;
    }
    assert_eq!(read(region, out)?, [2, 3, 4, 5, 6]);
    Ok(())
}

#[test]
fn grow_cures_a_view_whose_counter_another_plan_resets() -> Result<()> {
    let region = &mut new_region();
    let (n, items, arguments) = (region.uniform(5)?, region.buffer::<u32>(4)?, region.buffer(4)?);
    let mut reset = once::<Words>("reset", "data[1] = 0u;").compile(region, &(), arguments)?;
    let mut plan = plan_of(region, move |graph| {
        let view = graph.counted_by(items, arguments, 1)?;
        graph.add(push_count(), (n, view)).map(|_| view)
    })?;
    for _ in 0..2 {
        reset.run(region)?;
        let report = plan.run(region)?.wait()?;
        plan.grow(region, &report)?;
    }
    assert_eq!(read(region, plan.output())?, [1; 5]);
    Ok(())
}

#[test]
fn grow_and_write_cure_state_that_has_spare_capacity() -> Result<()> {
    let region = &mut new_region();
    let (n, total) = (region.uniform(10)?, region.buffer(1)?);
    region.reserve(total, 8)?;
    let add = once::<(Words, Words)>("add", "if 0u < _1_capacity() { _1[0] += _0_len(); }");
    let mut plan = plan_of(region, move |graph| {
        ones_in_room_for_four(graph, n).and_then(|found| graph.add(&add, (found, total)))
    })?;
    let report = plan.run(region)?.wait()?;
    plan.grow(region, &report)?;
    region.write(total, &[0])?;
    plan.run(region)?;
    assert_eq!(read(region, total)?, [10]);
    Ok(())
}

#[test]
fn a_sort_into_a_plain_buffer_is_clean_in_the_next_run_that_fits() -> Result<()> {
    let region = &mut new_region();
    let (n, found, out) = (region.uniform(10_000)?, region.counted(9000)?, region.buffer(9000)?);
    let mut plan = plan_of(region, move |graph| {
        refill(graph, n, found)?;
        graph.add(sort::keys_into(), (found, out))
    })?;
    plan.run(region)?;
    region.set(n, 9000)?;
    plan.run(region)?;
    assert_same(&read(region, plan.output())?, &[1; 9000], "sorted");
    Ok(())
}

#[test]
fn a_loop_is_clean_after_its_queue_is_reserved_and_written() -> Result<()> {
    #[derive(Clone, Copy, GLayout)]
    struct Walk {
        work: GQueue<u32>,
        depths: Words,
    }
    let body = "var node: u32; work_pop(&node); depths[node] = loop_iteration();
        if node < 3u { work_push(2u * node + 1u); work_push(2u * node + 2u); }";
    let level = GProgram::<(), Walk>::each("level", |l| l.work, body)?;
    let region = &mut new_region();
    let walk = Walk { work: GQueue::new(region, 4)?, depths: region.buffer(7)? };
    let mut plan = level.repeat_until(|_| 8, |l| Flag::empty(l.work)).compile(region, &(), walk)?;
    for _ in 0..2 {
        walk.work.write(region, &[0])?;
        plan.run(region)?;
        walk.work.reserve(region, 16)?;
    }
    assert_eq!(read(region, walk.depths)?, [0, 1, 1, 2, 2, 2, 2]);
    Ok(())
}

#[test]
fn a_total_that_a_program_resets_is_clean_in_the_next_run_that_fits() -> Result<()> {
    let region = &mut new_region();
    let (n, total) = (region.uniform(10)?, region.buffer(1)?);
    let mut plan = plan_of(region, move |graph| {
        graph.add(once::<Words>("reset", "data[0] = 0u;"), total)?;
        let found = ones_in_room_for_four(graph, n)?;
        graph.add(once::<(Words, Words)>("add", "_1[0] += _0_len();"), (found, total)).map(drop)
    })?;
    plan.run(region)?;
    region.set(n, 3)?;
    plan.run(region)?;
    assert_eq!(read(region, total)?, [3]);
    Ok(())
}

#[test]
fn textures_that_are_painted_afresh_are_clean_in_the_next_run_that_fits() -> Result<()> {
    let region = &mut new_region();
    let (n, a, b) = (region.uniform(10)?, region.texture([2, 1])?, region.texture([2, 1])?);
    let paint = "textureStore(_1, xy, vec4(_0_len()));";
    let paint = GProgram::<(), (Words, Image)>::each("paint", |l| l.1, paint)?;
    let blur = "textureStore(_1, xy, textureLoad(_0, xy, 0));";
    let blur = GProgram::<(), (Image, Image)>::each("blur", |l| l.1, blur)?;
    let mut plan = plan_of(region, move |graph| {
        let found = ones_in_room_for_four(graph, n)?;
        graph.add(&paint, (found, a))?;
        graph.add(&blur, (a, b))?;
        graph.add(&blur, (b, a)).map(drop)
    })?;
    plan.run(region)?;
    region.set(n, 3)?;
    plan.run(region)?;
    assert_eq!(region.read_texture(a)?.wait()?, [3, 3]);
    Ok(())
}

#[test]
fn draw_arguments_that_another_plan_resets_are_clean_after_reserve() -> Result<()> {
    let region = &mut new_region();
    let (n, items, arguments) = (region.uniform(5)?, region.buffer(4)?, region.buffer(4)?);
    region.set_counter(items, arguments, 1)?;
    let mut reset = once::<Words>("reset", "data[1] = 0u;").compile(region, &(), arguments)?;
    let mut plan = push_count().compile(region, &(), (n, items))?;
    for _ in 0..2 {
        reset.run(region)?;
        plan.run(region)?;
        region.reserve(items, 5)?;
    }
    assert_eq!(read(region, items)?, [1; 5]);
    Ok(())
}

#[test]
fn an_output_that_was_too_short_is_clean_once_it_is_longer() -> Result<()> {
    let region = &mut new_region();
    let (input, out) = (counted(region, &[1_u32; 5], 0)?, region.buffer(4)?);
    let mut plan = scan::inclusive_into().compile(region, &(), (input, out))?;
    assert_error(plan.run(region)?.wait(), &["make it longer"]);
    region.set_len(out, 5)?;
    plan.run(region)?.wait()?;
    assert_eq!(read(region, plan.output())?, [1, 2, 3, 4, 5]);
    Ok(())
}

#[test]
fn compiling_again_with_a_larger_buffer_cures_the_output() -> Result<()> {
    let region = &mut new_region();
    let (n, out) = (region.uniform(5)?, region.buffer(5)?);
    for capacity in [4, 16] {
        let found = region.counted(capacity)?;
        run(
            region,
            push_count().map(move |l| (l.1, out)).then(scan::inclusive_into()),
            (n, found),
        )?;
    }
    assert_eq!(read(region, out)?, [1, 2, 3, 4, 5]);
    Ok(())
}
