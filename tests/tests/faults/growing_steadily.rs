//! Geometric growth, growth without a report in hand, and room that is made beforehand.

use gexec::prelude::*;
use gexec::unstable::buffers_created;
use gexec::{CompileOptions, Result, wgpu};
use gexec_tests::*;

use crate::common::*;

/// A plan whose result is `n` ones, in a transient that starts with room for four.
fn ones(region: &mut GBufferRegion, n: Count, options: CompileOptions) -> Result<GPlan<Words>> {
    GExecution::<(), Count>::build(|graph, _, n| ones_in_room_for_four(graph, n)).compile_with(
        region,
        &(),
        n,
        &options,
    )
}

fn auto_grow() -> CompileOptions {
    CompileOptions::default().auto_grow(true)
}

/// A region whose bindings hold 4,096 words.
fn region_with_small_bindings() -> GBufferRegion {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 14, ..Default::default() };
    GBufferRegion::new(&with_limits(limits))
}

/// Adds a node that changes nothing, and cannot take `items` in sections.
fn bind_whole<T: GStruct>(graph: &mut Graph<'_>, items: GBuffer<T>) -> Result<GBuffer<T>> {
    graph.add(once("whole", "data[0] = data[0];"), items)
}

#[test]
fn demand_that_rises_in_each_frame_overflows_in_few() -> Result<()> {
    let region = &mut new_region();
    let n = region.uniform(0)?;
    let mut plan = ones(region, n, CompileOptions::default())?;
    let mut overflowed = Vec::new();
    for demand in 5..65 {
        region.set(n, demand)?;
        let report = plan.run(region)?.wait()?;
        if plan.grow(region, &report)? {
            overflowed.push(demand);
            // The same report again must not double it again.
            plan.grow(region, &report)?;
        }
    }
    assert_eq!(overflowed, [5, 9, 17, 33]);
    assert_eq!(read(region, plan.output())?, [1; 64]);
    Ok(())
}

#[test]
fn an_input_or_an_import_that_grows_in_each_frame_makes_few_buffers() -> Result<()> {
    for is_imported in [false, true] {
        let region = &mut GBufferRegion::new(&new_baseline());
        let own = own_buffer(region, 4 * 200);
        let input = if is_imported { region.import(&own, ..400)? } else { region.buffer(100)? };
        let pipeline = scan::inclusive::<u32>().then(scan::inclusive());
        let mut plan = pipeline.compile(region, &(), input)?;
        let mut created_at_first = 0;
        for len in 100..160_u32 {
            if is_imported {
                region.reimport(input, &own, ..4 * u64::from(len))?;
            }
            region.write(input, &vec![1; len as usize])?;
            plan.run(region)?.wait()?;
            let triangle = Vec::from_iter((1..=len).map(|k| k * (k + 1) / 2));
            assert_eq!(read(region, plan.output())?, triangle);
            if len == 100 {
                created_at_first = buffers_created(region.gpu());
            }
        }
        let created = buffers_created(region.gpu()) - created_at_first;
        assert!(created <= 6, "{created} buffers; imported: {is_imported}");
    }
    Ok(())
}

#[test]
fn spare_room_stops_at_the_limit_of_a_binding() -> Result<()> {
    let region = &mut region_with_small_bindings();
    let data = region.buffer::<u32>(3000)?;
    region.set_len(data, 3001)?;
    assert_eq!(region.capacity(data)?, 4096);
    region.reserve(data, 4100)?;
    assert_eq!(region.capacity(data)?, 4100);
    Ok(())
}

#[test]
fn spare_room_is_given_up_if_a_wider_transient_could_not_have_it() -> Result<()> {
    let widen = GExecution::<(), Words>::build(|graph, _, x| {
        let wide = graph.map::<[u32; 4]>(x, "vec4(x)")?;
        bind_whole(graph, wide)
    });
    for (is_compiled_first, is_counted) in [(true, false), (false, false), (true, true)] {
        let region = &mut region_with_small_bindings();
        let data = if is_counted { region.counted(600)? } else { region.buffer(600)? };
        let early = is_compiled_first.then(|| widen.compile(region, &(), data)).transpose()?;
        region.write(data, &[7; 700])?;
        assert_eq!(region.capacity(data)?, 1200);
        let mut plan = early.map_or_else(|| widen.compile(region, &(), data), Ok)?;
        for len in [700, 1024] {
            region.write(data, &vec![7; len])?;
            plan.run(region)?.wait()?;
            assert_eq!(read(region, plan.output())?, vec![[7; 4]; len]);
            assert_eq!(region.capacity(data)?, len);
        }
        region.set_len(data, 1025)?;
        assert_error(plan.run(region), &["max_storage_buffer_binding_size", "16400"]);
    }
    Ok(())
}

#[test]
fn a_transient_grows_exactly_if_twice_its_size_is_too_much() -> Result<()> {
    let region = &mut region_with_small_bindings();
    let n = region.uniform(700)?;
    let mut plan = plan_of(region, move |graph| {
        let found = graph.transient(Size::counted(600))?;
        refill(graph, n, found)?;
        graph.map::<[u32; 4]>(found, "vec4(x)")
    })?;
    let report = plan.run(region)?.wait()?;
    assert!(plan.grow(region, &report)?);
    plan.run(region)?;
    assert_eq!(read(region, plan.output())?, [[1; 4]; 700]);
    Ok(())
}

#[test]
fn a_plan_grows_by_itself_however_it_is_run() -> Result<()> {
    type Way = fn(&mut GPlan<Words>, &mut GBufferRegion) -> Result<()>;
    let ways: [Way; 4] = [
        |plan, region| plan.run(region).map(drop),
        |plan, region| plan.run_to_end(region).map(drop),
        |plan, region| plan.profile(region).map(drop),
        |plan, region| {
            let mut encoder = encoder(region);
            plan.encode(region, &mut encoder)?;
            submit(region, encoder);
            Ok(())
        },
    ];
    for way in ways {
        let region = &mut GBufferRegion::new(fast());
        let n = region.uniform(6)?;
        let mut plan = ones(region, n, auto_grow())?;
        way(&mut plan, region)?;
        assert_tainted(read(region, plan.output()));
        way(&mut plan, region)?;
        assert_eq!(read(region, plan.output())?, [1; 6]);
        assert_eq!(region.capacity(plan.output())?, 8);
    }
    Ok(())
}

#[test]
fn growing_by_itself_waits_for_no_report() -> Result<()> {
    let region = &mut new_region();
    let n = region.uniform(6)?;
    let mut plan = ones(region, n, auto_grow())?;
    let (mut open, mut runs) = (encoder(region), Vec::new());
    for _ in 0..3 {
        runs.push(plan.encode(region, &mut open)?);
        assert!(!plan.grow_to_demand(region)?);
    }
    plan.encode(region, &mut encoder(region))?;
    submit(region, open);
    for run in runs {
        assert_eq!(run.wait()?.overflows()[0].capacity, 4);
    }
    // Three reports of the same overflow double it once.
    assert!(plan.run(region)?.wait()?.overflows().is_empty());
    assert_eq!(region.capacity(plan.output())?, 8);
    Ok(())
}

#[test]
fn a_transient_that_cannot_grow_by_itself_goes_on_overflowing() -> Result<()> {
    let region = &mut region_with_small_bindings();
    let (large, small) = (region.uniform(5000)?, region.uniform(6)?);
    let both = GExecution::<(), ()>::build(move |graph, _, ()| {
        Ok([ones_in_room_for_four(graph, large)?, ones_in_room_for_four(graph, small)?])
    });
    let mut plan = both.compile_with(region, &(), (), &auto_grow())?;
    let mut needed = |region: &mut GBufferRegion| -> Result<Vec<usize>> {
        Ok(plan.run(region)?.wait()?.overflows().iter().map(|each| each.needed).collect())
    };
    assert_eq!(needed(region)?, [5000, 6]);
    assert_eq!(needed(region)?, [5000]);
    region.set(large, 100)?;
    assert_eq!(needed(region)?, [100]);
    assert_eq!(needed(region)?, []);

    region.set(large, 5000)?;
    needed(region)?;
    assert_error(plan.grow_to_demand(region), &["max_storage_buffer_binding_size"]);
    Ok(())
}

#[test]
fn a_transient_grows_by_itself_once_another_size_lets_it() -> Result<()> {
    // With 100 columns only the growth is refused, and with 2,000 the whole plan is.
    for (at_first, meanwhile) in [(100, 100), (2, 2000)] {
        let region = &mut region_with_small_bindings();
        let (n, columns) = (region.uniform(50)?, region.buffer::<u32>(at_first)?);
        let table = GExecution::<(), Count>::build(move |graph, _, n| {
            let rows = ones_in_room_for_four(graph, n)?;
            let cells = graph.transient(Size::from(rows) * columns)?;
            graph.fill(cells, 1_u32)?;
            bind_whole(graph, cells)?;
            graph.add(reduce::sum(), cells)
        });
        let (mut plan, _) = run_with(region, table, n, &auto_grow())?;
        region.write(columns, &vec![0; meanwhile])?;
        assert_eq!(plan.run(region).and_then(|run| run.wait()).is_ok(), meanwhile == 100);

        region.write(columns, &[0; 2])?;
        region.shrink_to(columns, 2)?;
        for _ in 0..2 {
            plan.run(region)?.wait()?;
        }
        assert_eq!(read(region, plan.output())?, [100]);
    }
    Ok(())
}

#[test]
fn a_buffer_that_cannot_grow_to_demand_does_not_hold_another_back() -> Result<()> {
    let region = &mut region_with_small_bindings();
    let (large, small, found) = (region.uniform(5000)?, region.uniform(6)?, region.counted(4)?);
    let mut plan = plan_of(region, move |graph| {
        refill(graph, small, found)?;
        ones_in_room_for_four(graph, large)
    })?;
    plan.run(region)?.wait()?;
    assert_error(plan.grow_to_demand(region), &["max_storage_buffer_binding_size"]);
    plan.run(region)?;
    assert_eq!(read(region, found)?, [1; 6]);
    Ok(())
}

#[test]
fn a_buffer_of_the_region_grows_only_when_asked() -> Result<()> {
    let region = &mut new_region();
    let (n, found) = (region.uniform(6)?, region.counted(4)?);
    let execution = GExecution::<(), ()>::build(move |graph, _, ()| refill(graph, n, found));
    let mut plan = execution.compile_with(region, &(), (), &auto_grow())?;
    for _ in 0..2 {
        assert_eq!(plan.run(region)?.wait()?.overflows()[0].capacity, 4);
    }
    assert!(plan.grow_to_demand(region)? && !plan.grow_to_demand(region)?);
    plan.run(region)?;
    assert_eq!((read(region, found)?, region.capacity(found)?), (vec![1; 6], 8));
    Ok(())
}

#[test]
fn a_transient_that_must_grow_with_a_buffer_of_the_region_waits_to_be_asked() -> Result<()> {
    type Queues = (GQueue<u32>, GQueue<u32>);
    let step = "var item: u32; _0_pop(&item); _1_push(item); _1_push(item);";
    let step = GProgram::<(), Queues>::each("step", |l| l.0, step)?;
    let region = &mut new_region();
    let (seeds, lasting) = (region.upload(&[7_u32; 2])?, GQueue::new(region, 2)?);
    let execution = GExecution::<(), ()>::build(move |graph, _, ()| {
        let queues = (graph.add(queue::clear(), lasting)?, GQueue::transient(graph, 2)?);
        graph.add(queue::extend(), (seeds, queues.0))?;
        let swap = |graph: &mut Graph<'_>, (a, b)| graph.add(&step, (a, b)).map(|_| (b, a));
        let (last, _) = graph.repeat_until(1, queues, |l| Flag::empty(l.0), swap)?;
        graph.add(queue::drain(), last)
    });
    let (mut plan, report) = run_with(region, execution, (), &auto_grow())?;
    assert!(!report.overflows().is_empty());
    let allocated = region.allocated_bytes();
    assert!(!plan.run(region)?.wait()?.overflows().is_empty());
    assert_eq!(region.allocated_bytes(), allocated);

    assert!(plan.grow_to_demand(region)?);
    plan.run(region)?;
    assert_eq!(read(region, plan.output())?, [7; 4]);
    Ok(())
}

#[test]
fn a_transient_in_a_loop_can_be_sized_beforehand() -> Result<()> {
    let region = &mut new_region();
    let (n, total) = (region.uniform(50)?, region.upload(&[0_u32])?);
    let add = once::<(Words, Words)>("add", "_1[0] += _0_len();");
    let mut plan = plan_of(region, move |graph| {
        graph.repeat(10, (), |graph, ()| {
            let found = ones_in_room_for_four(graph, n)?;
            graph.add(&add, (found, total)).map(drop)
        })
    })?;
    assert_error(plan.reserve(region, "found", 50), &["\"found\"", "repeat/push._1"]);
    assert_error(plan.reserve(region, "repeat/push._1", usize::MAX), &["binding"]);
    plan.reserve(region, "repeat/push._1", 50)?;
    assert!(plan.run(region)?.wait()?.overflows().is_empty());
    assert_eq!(read(region, total)?, [500]);

    plan.shrink(region)?;
    assert_eq!(plan.run(region)?.wait()?.overflows()[0].buffer, "repeat/push._1");
    Ok(())
}

#[test]
fn a_kernel_over_more_texels_than_a_counted_buffer_holds_is_an_overflow() -> Result<()> {
    let cases = [
        ("_1[i] = xy.x + 16u * xy.y;", true),
        ("_1[i] += xy.x + 16u * xy.y;", true),
        ("_1[i] = xy.x + 16u * xy.y;", false),
    ];
    for (body, sets_length_first) in cases {
        let region = &mut new_region();
        let image: Image = region.texture([16, 16])?;
        let number = GProgram::<(), (Image, Words)>::each("number", |l| l.0, body)?;
        let mut plan = plan_of(region, move |graph| {
            let texels = graph.transient(Size::counted(100))?;
            if sets_length_first {
                graph.set_len(texels, image)?;
            }
            graph.add(&number, (image, texels))?;
            graph.set_len(texels, image).map(|()| texels)
        })?;
        let report = plan.run(region)?.wait()?;
        let [overflow] = report.overflows() else { panic!("{report:?}") };
        assert_eq!(
            (&*overflow.buffer, overflow.needed, overflow.capacity),
            ("number._1", 256, 100)
        );
        assert_tainted(read(region, plan.output()));

        assert!(plan.grow(region, &report)?);
        plan.run(region)?;
        assert_eq!(read(region, plan.output())?, Vec::from_iter(0..256));
    }
    Ok(())
}

#[test]
fn writing_past_a_capacity_is_an_overflow_even_if_the_length_stays_within_it() -> Result<()> {
    let region = &mut new_region();
    let (n, items) = (region.uniform(3)?, region.counted(4)?);
    region.set_len(items, 2)?;
    let number = GProgram::<(), (Count, Words)>::each("number", |l| l.0, "_1[i] = i + 1u;")?;
    let mut plan = number.repeat(|_| 4).compile(region, &(), (n, items))?;
    assert!(plan.run(region)?.wait()?.overflows().is_empty());
    region.set(n, 9)?;
    assert_eq!(plan.run(region)?.wait()?.overflows()[0].needed, 9);
    assert_tainted(read(region, items));
    assert!(plan.grow_to_demand(region)?);
    plan.run(region)?;
    assert_eq!(read(region, items)?, [1, 2]);
    Ok(())
}
