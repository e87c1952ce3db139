//! Programs that fuse into stock programs, and out of them.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::{counted, on_paths_with_eight_bindings, random_words, read, run, uses_fxc};

use crate::common::*;

/// Scratch of this size cannot hold a buffer of [`LARGE`] items.
const LITTLE: u64 = LARGE as u64;

/// Calls `test` with each device on which scans and compactions host other programs.
fn where_there_are_hosts(mut test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    on_paths_with_eight_bindings(|region| match uses_fxc(region.gpu()) {
        true => {
            let input = region.upload(&floats(LARGE))?;
            let pipeline = stage::<f32, f32>("scale", "x * 0.7").then(scan::inclusive());
            let plan = same_both_ways(region, &pipeline, input)?;
            assert_explains(&plan, "not fused with `scale`");
            Ok(())
        }
        false => test(region),
    });
}

#[test]
fn a_producer_runs_in_the_loads_of_a_reduction_and_keeps_its_bits() {
    on_paths_with_eight_bindings(|region| {
        let sum_of_squares = stage::<f32, f32>("square", "x * x").then(reduce::sum());
        for input in [region.upload(&floats(LARGE))?, counted(region, &floats(LARGE), 9)?] {
            let plan = same_both_ways(region, &sum_of_squares, input)?;
            assert_dispatches(&plan, 2);
            assert!(plan.stats().scratch_bytes < LITTLE);
        }
        Ok(())
    });
}

#[test]
fn several_reductions_share_one_read() {
    on_paths_with_eight_bindings(|region| {
        let data = floats(LARGE);
        let input = region.upload(&data)?;
        let (plan, _) = run(region, reduce::min().zip(reduce::max()).zip(reduce::sum()), input)?;
        assert_dispatches(&plan, if uses_fxc(region.gpu()) { 4 } else { 2 });
        let ((least, greatest), sum) = plan.output();
        assert_eq!(read(region, least)?, [data.iter().copied().fold(1.0, f32::min)]);
        assert_eq!(read(region, greatest)?, [data.iter().copied().fold(0.0, f32::max)]);
        let alone = same_both_ways(region, &reduce::sum(), input)?;
        assert_eq!(read(region, sum)?, read(region, alone.output())?);
        Ok(())
    });
}

#[test]
fn a_reduction_is_the_epilogue_of_a_program_that_stores() {
    on_paths_with_eight_bindings(|region| {
        let data = random_words(1, LARGE);
        let input = region.upload(&data)?;
        let shifted = stage::<u32, u32>("shift", "input[(i + 1u) % input_len()] >> 16u");
        let (plan, _) = run(region, shifted.then(GExecution::new().zip(reduce::sum())), input)?;
        assert_dispatches(&plan, 2);
        let expected = Vec::from_iter((0..LARGE).map(|i| data[(i + 1) % LARGE] >> 16));
        assert_eq!(read(region, plan.output().1)?, [expected.iter().sum::<u32>()]);
        assert!(read(region, plan.output().0)? == expected);
        Ok(())
    });
}

#[test]
fn a_compaction_that_only_feeds_a_reduction_moves_nothing() {
    on_paths_with_eight_bindings(|region| {
        let input = region.upload(&random_words(2, LARGE))?;
        let kept = stage::<u32, u32>("low", "x & 0xffu").then(compact("x > 100u"));
        let plan = same_both_ways(region, &kept.clone().then(reduce::sum()), input)?;
        assert_dispatches(&plan, 2);
        assert!(plan.stats().scratch_bytes < LITTLE, "{}", plan.explain());
        // An index among the kept items needs the compaction.
        let plan = same_both_ways(region, &kept.then(reduce::argmax()), input)?;
        assert!(plan.stats().scratch_bytes > LITTLE);
        Ok(())
    });
}

#[test]
fn a_scan_takes_a_producer_in_its_loads_and_a_consumer_in_its_stores() {
    where_there_are_hosts(|region| {
        let (words, floats) =
            (region.upload(&random_words(3, LARGE))?, region.upload(&floats(LARGE))?);
        let of_words = stage::<u32, u32>("low", "x & 7u")
            .then(scan::inclusive())
            .then(stage("half", "x / 2u + i"));
        let plan = same_both_ways::<_, u32>(region, &of_words, words)?;
        assert_dispatches(&plan, 2);
        assert!(plan.stats().scratch_bytes < LITTLE);
        assert_explains(&plan, "runs in the loads or stores of `scan/tiles`");

        let of_floats = stage::<f32, f32>("scale", "x * 0.7")
            .then(scan::exclusive())
            .then(stage("add", "x + 0.1"));
        let plan = same_both_ways::<_, f32>(region, &of_floats, floats)?;
        assert_dispatches(&plan, 3);
        assert!(plan.stats().scratch_bytes < LITTLE);
        Ok(())
    });
}

#[test]
fn a_compaction_takes_a_producer_in_its_loads_and_a_consumer_in_its_stores() {
    where_there_are_hosts(|region| {
        let input = region.upload(&floats(LARGE))?;
        let pipeline = stage::<f32, f32>("scale", "x * 0.7")
            .then(compact("x > 0.3"))
            .then(stage("add", "x + f32(i)"));
        let plan = same_both_ways::<_, f32>(region, &pipeline, input)?;
        assert_explains(&plan, "runs `scale` in its loads or stores");
        assert_explains(&plan, "runs `add` in its loads or stores");
        assert!(plan.stats().scratch_bytes < LITTLE, "{}", plan.explain());
        Ok(())
    });
}

#[test]
fn a_histogram_and_a_sort_count_as_their_producer_runs() {
    on_paths_with_eight_bindings(|region| {
        let (input, low) =
            (region.upload(&random_words(4, LARGE))?, stage::<u32, u32>("low", "x % 300u"));
        let plan = same_both_ways(region, &low.clone().then(histogram::by_index(256)), input)?;
        assert_dispatches(&plan, 2);
        assert_eq!(plan.stats().scratch_bytes, 0);
        let plan = same_both_ways(region, &low.then(sort::keys()), input)?;
        assert_explains(&plan, "fused with `low`, item by item");
        Ok(())
    });
}

#[test]
fn a_gather_runs_in_its_consumer() {
    where_there_are_hosts(|region| {
        let indices = Vec::from_iter(random_words(5, LARGE).into_iter().map(|word| word % 1100));
        let layout = (region.upload(&random_words(6, 1000))?, region.upload(&indices)?);
        for (consumer, dispatches) in
            [(stage("next", "x + 1u"), 1), (reduce::sum(), 2), (scan::inclusive(), 2)]
        {
            let plan = same_both_ways::<_, u32>(region, &gather().then(consumer), layout)?;
            assert_dispatches(&plan, dispatches);
            assert!(plan.stats().scratch_bytes < LITTLE);
        }
        Ok(())
    });
}

#[test]
fn a_program_with_a_large_array_is_not_repeated_in_a_scan() {
    on_paths_with_eight_bindings(|region| {
        let body = "var z: array<u32, 32>; z[input[i] % 32u] = i; output[i] = z[i % 32u];";
        let pick = GProgram::<(), Io<u32, u32>>::each("pick", |io| io.input, body)?;
        let pipeline = GExecution::build(move |graph, _, input| {
            let output = graph.transient(input)?;
            graph.add(&pick, Io { input, output })?;
            graph.add(scan::inclusive(), output)
        });
        let input = region.upload(&random_words(8, LARGE))?;
        assert_explains(&same_both_ways(region, &pipeline, input)?, "not fused with `pick`");
        Ok(())
    });
}

#[test]
fn a_gather_runs_in_the_loads_of_a_sparse_product() {
    type Words = GBuffer<u32>;
    let product =
        GExecution::build(|graph, _, (vector, columns, offsets): (Words, Words, Words)| {
            let factors = graph.add(gather(), (vector, columns))?;
            graph.add(segmented::sum().reduce_by_offsets(), (factors, offsets))
        });
    where_there_are_hosts(|region| {
        let columns = Vec::from_iter(random_words(3, LARGE).iter().map(|word| word % 1001));
        let offsets = Vec::from_iter((0..=LARGE as u32).step_by(5));
        let vector = region.upload(&random_words(4, 1000))?;
        let layout = (vector, region.upload(&columns)?, region.upload(&offsets)?);
        let mut plan = same_both_ways(region, &product, layout)?;
        assert!(plan.stats().scratch_bytes < LITTLE);

        // The reduction then has work, and the gather has none.
        region.set_len(layout.1, 0)?;
        region.write(layout.2, &[0, 0, 0])?;
        plan.run(region)?.wait()?;
        assert_eq!(read(region, plan.output())?, [0, 0]);
        Ok(())
    });
}
