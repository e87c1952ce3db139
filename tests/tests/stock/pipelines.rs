//! Stock programs together, and within loops and gates.

use gexec::prelude::*;
use gexec::wgpu::Backend;
use gexec::{Error, Result};
use gexec_primitives::tuning::as_backend;
use gexec_tests::*;

use crate::support::*;

#[test]
fn a_length_passes_from_stage_to_stage_on_the_gpu() {
    let pipeline = compact::<u32>("x % 8u == 0u").then(sort::keys()).then(scan::inclusive());
    on_both_paths(|region| {
        check(region, &pipeline, &random(1, LARGE), |data| {
            let mut kept: Vec<u32> = data.iter().copied().filter(|x| x % 8 == 0).collect();
            kept.sort_unstable();
            running(&kept, 0, u32::wrapping_add)
        })
    });
}

#[test]
fn nothing_selected_is_empty_and_sums_to_zero() {
    let pipeline =
        compact::<u32>("x != 0u").then(sort::keys()).then(GExecution::new().zip(reduce::sum()));
    on_both_paths(|region| {
        assert_eq!(pipeline.apply(region.gpu(), &[0, 0, 0])?, (vec![], vec![0]));
        assert_eq!(pipeline.apply(region.gpu(), &[])?, (vec![], vec![0]));
        Ok(())
    });
}

#[test]
fn a_shorter_input_leaves_no_stale_tail() {
    on_both_paths(|region| {
        let keys = region.upload(&[9_u32, 8, 7, 6])?;
        let (mut plan, _) =
            run(region, sort::keys().then(GExecution::new().zip(reduce::sum())), keys)?;
        let (sorted, sum) = plan.output();
        for data in [vec![2, 1], (0..LARGE as u32).rev().collect(), vec![2, 1]] {
            region.write(keys, &data)?;
            plan.run(region)?;
            assert_same(
                &read(region, sorted)?,
                &Vec::from_iter(data.iter().rev().copied()),
                "sorted",
            );
            assert_eq!(read(region, sum)?, [data.iter().sum::<u32>()]);
        }
        Ok(())
    });
}

#[test]
fn maps_cost_no_pass_and_no_buffer() {
    let data = random::<u32>(2, LARGE);
    let mapped: Vec<u32> = data.iter().map(|x| (x / 3).wrapping_add(*x) % 256).collect();
    let maps = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let thirds = graph.map::<u32>(input, "x / 3u")?;
        graph.map2::<u32>(thirds, input, "(x + y) % 256u")
    });
    on_paths_with_eight_bindings(|region| {
        let (input, plain_input) = (region.upload(&data)?, region.upload(&mapped)?);
        for consumer in
            [scan::inclusive(), reduce::sum(), histogram::by_index(256), compact("x < 99u")]
        {
            let (fused, plain) = (
                run(region, maps.then(&consumer), input)?.0,
                run(region, &consumer, plain_input)?.0,
            );
            assert_same(&read(region, fused.output())?, &read(region, plain.output())?, "fused");
            let cost = |plan: &GPlan<_>| (plan.stats().dispatches, plan.stats().scratch_bytes);
            assert_eq!(cost(&fused), cost(&plain));
        }
        Ok(())
    });
}

#[test]
fn a_materialized_map_is_written_out() {
    let pipeline = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let doubled = graph.map::<u32>(input, "x * 2u")?;
        graph.materialize(doubled)?;
        graph.add(scan::inclusive(), doubled)
    });
    on_both_paths(|region| {
        let input = region.upload(&[1, 2, 3])?;
        let (plan, _) = run(region, &pipeline, input)?;
        assert_eq!(read(region, plan.output())?, [2, 6, 12]);
        assert_eq!((plan.stats().dispatches, plan.stats().fused), (2, 0));
        Ok(())
    });
}

#[test]
fn one_tile_needs_one_dispatch() {
    on_both_paths(|region| {
        let input = region.upload(&random::<u32>(3, 1000))?;
        for program in [
            scan::inclusive(),
            reduce::sum(),
            histogram::by_index(256),
            compact("x < 99u"),
            sort::keys(),
        ] {
            assert_eq!(program.compile(region, &(), input)?.stats().dispatches, 1);
        }
        Ok(())
    });
}

#[test]
fn stock_programs_run_in_a_loop_that_the_gpu_ends() {
    // Each round counts the items and keeps every fourth in sorted order.
    let rounds = GExecution::<(), (GBuffer<u32>, GBuffer<u32>)>::build(|graph, _, state| {
        graph.repeat_until(
            20,
            state,
            |&(items, _)| Flag::empty(items),
            |graph, (items, counts)| {
                let sorted = graph.add(sort::keys(), items)?;
                let digits = graph.map(sorted, "x % 4u")?;
                graph.add(
                    histogram::Histogram::new(4).accumulate().by_index_into(),
                    (digits, counts),
                )?;
                Ok((graph.add(compact("i % 4u == 3u"), sorted)?, counts))
            },
        )
    });
    let (mut items, mut counts, mut iterations) = (random::<u32>(4, LARGE), [0; 4], 0);
    let data = items.clone();
    while !items.is_empty() {
        items.sort_unstable();
        items.iter().for_each(|item| counts[*item as usize % 4] += 1);
        (items, iterations) = (items.into_iter().skip(3).step_by(4).collect(), iterations + 1);
    }
    on_both_paths(|region| {
        let state = (counted(region, &data, 0)?, region.buffer(4)?);
        let (_, report) = run(region, &rounds, state)?;
        assert_eq!(
            (read(region, state.1)?, report.loops()[0].iterations),
            (counts.to_vec(), iterations)
        );
        Ok(())
    });
}

#[test]
fn a_gated_compaction_can_have_a_uniform() {
    // With its length, its gate and its parameters, the kernel then has four uniform bindings.
    on_both_paths(|region| {
        let (items, least) = (counted(region, &[1_u32, 2, 3], 1)?, region.uniform(1_u32)?);
        let keep = compact::<u32>(Expression::new("x > least").uniform("least", least));
        run(region, keep.repeat_until(|_| 2, |items| Flag::empty(*items)), items)?;
        assert_eq!(read(region, items)?, [2, 3]);
        Ok(())
    });
}

#[test]
fn a_branch_can_depend_on_any_number_of_uniforms() {
    on_both_paths(|region| {
        for count in 1..=10 {
            let tests =
                Vec::from_iter((0..count).map(|k| format!("pair{k}.y < x && pair{k}.x < 9u")));
            let mut predicate = Expression::new(&tests.join(" && "));
            for k in 0..count {
                predicate = predicate.uniform(&format!("pair{k}"), region.uniform([0_u32, k])?);
            }
            let keep = GExecution::<(), GBuffer<u32>>::build(move |graph, _, items| {
                graph.map::<u32>(items, predicate.clone().passed_to("u32"))
            });
            let items = region.upload(&[count - 1, count])?;
            assert_eq!(output(region, keep, items)?, [0, 1], "{count} uniforms");
        }
        Ok(())
    });
}

#[test]
fn stalled_tiles_are_made_up_for_with_the_shapes_of_browsers_and_of_direct3d() {
    let data = random::<u32>(6, LARGE);
    let pipeline = sort::keys::<u32>().then(scan::inclusive());
    let twin = |data: &[u32]| {
        let mut sorted = data.to_vec();
        sorted.sort_unstable();
        running(&sorted, 0, u32::wrapping_add)
    };
    for backend in [Backend::BrowserWebGpu, Backend::Dx12] {
        with_stalls(|region| as_backend(backend, || check_large(region, &pipeline, &data, twin)));
    }
}

#[test]
fn work_follows_the_length_in_a_huge_capacity() {
    let data = random::<u32>(5, 10_000);
    let pipeline = sort::keys::<u32>()
        .then(compact("x % 2u == 0u"))
        .then(scan::inclusive())
        .then(reduce::max());
    on_both_paths(|region| {
        let input = region.counted(20_000_000)?;
        region.write(input, &data)?;
        let (plan, _) = run(region, &pipeline, input)?;
        assert_eq!(region.read(plan.output())?.wait()?, pipeline.apply(region.gpu(), &data)?);
        Ok(())
    });
}

#[test]
fn discarding_an_output_points_to_the_into_form() -> Result<()> {
    let mut region = GBufferRegion::new(fast());
    let keys = region.upload(&[2_u32, 1])?;
    let discarding =
        GExecution::<(), GBuffer<u32>>::new().add_program(sort::keys(), |_| (), |&keys| keys);
    let error = assert_error(run(&mut region, discarding, keys), &["sort", "_into"]);
    assert!(matches!(error, Error::DiscardedOutput { .. }));
    Ok(())
}

#[test]
fn the_shorthands_write_a_given_output() {
    type IntoForm = GExecution<(), (GBuffer<u32>, GBuffer<u32>), GBuffer<u32>>;
    let cases: [(IntoForm, &[u32]); 10] = [
        (reduce::sum_into(), &[17]),
        (reduce::min_into(), &[3]),
        (reduce::max_into(), &[9]),
        (reduce::argmin_into(), &[1]),
        (reduce::argmax_into(), &[2]),
        (scan::argmin_into(), &[0, 1, 1]),
        (scan::argmax_into(), &[0, 0, 2]),
        (sort::argsort_into(), &[1, 0, 2]),
        (sort::records_into::<u32, _>("~x"), &[9, 5, 3]),
        (sort::interleaved_into::<u32, _>(), &[3, 5, 9]),
    ];
    let region = &mut GBufferRegion::new(baseline());
    let input = counted(region, &[5, 3, 9], 1).unwrap();
    for (program, expected) in cases {
        for given in [region.upload(&[7; 4]).unwrap(), region.counted(4).unwrap()] {
            assert_eq!(output(region, &program, (input, given)).unwrap(), expected);
            assert!(read(region, given).unwrap().starts_with(expected));
        }
    }
}
