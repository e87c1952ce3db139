use gexec::prelude::*;

use crate::support::*;

fn segments<T>(items: &[T], heads: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let starts = (0..items.len()).filter(|&at| at == 0 || heads[at] != 0);
    let bounds = Vec::from_iter(starts.chain([items.len()]));
    (1..bounds.len()).map(move |at| bounds[at - 1]..bounds[at])
}

fn inclusive<T: Copy>(items: &[T], heads: &[u32], identity: T, combine: fn(T, T) -> T) -> Vec<T> {
    segments(items, heads).flat_map(|range| running(&items[range], identity, combine)).collect()
}

fn composed(maps: &[Affine]) -> Affine {
    maps.iter().copied().fold(Affine::IDENTITY, Affine::then)
}

#[test]
fn a_scan_starts_again_at_each_head() {
    let (items, heads) = (random::<u32>(1, LARGE), random_heads(2, LARGE));
    let twin = |len| inclusive(&items[..len], &heads, 0, u32::wrapping_add);
    let scan = segmented::sum().inclusive();
    also_with_stalls(|region| {
        let (input, flags) = (counted(region, &items, 9)?, region.upload(&heads)?);
        check_cut(region, &scan, ((input, flags), input), edge_lengths(LARGE), twin)
    });
    on_both_paths(|region| {
        let (input, flags) = (region.upload(&items[..1500])?, region.upload(&heads)?);
        check_cut(region, &scan, ((input, flags), input), edge_lengths(1500), twin)?;
        assert_error(scan.apply(region.gpu(), (&items, &heads[..5])), &["segmented scan", "has 5"]);
        Ok(())
    });
}

#[test]
fn an_exclusive_scan_keeps_the_order_of_its_operands() {
    let (maps, heads) = (Affine::random(3, LARGE), random_heads(4, LARGE));
    let twin = |len| {
        let before = |range: std::ops::Range<usize>| {
            let totals = running(&maps[range.start..range.end - 1], Affine::IDENTITY, Affine::then);
            [Affine::IDENTITY].into_iter().chain(totals)
        };
        segments(&maps[..len], &heads).flat_map(before).collect()
    };
    let scan = segmented::by(Affine::operator()).exclusive_into();
    on_both_paths(|region| {
        let (input, flags) = (region.upload(&maps)?, region.upload(&heads)?);
        let layout = ((input, flags), region.buffer(LARGE)?);
        check_cut(region, &scan, (layout, input), SOME_LENGTHS, twin)
    });
}

#[test]
fn sums_of_float_vectors_have_the_same_bits_in_every_run_and_capacity() {
    let heads = random_heads(5, LARGE);
    let items: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&random_floats(6, 4 * LARGE));
    let close = inclusive(&items, &heads, [0.0; 4], |a, b| [0, 1, 2, 3].map(|k| a[k] + b[k]));
    on_both_paths(|region| {
        let first = segmented::sum().inclusive().apply(region.gpu(), (&items, &heads))?;
        let mut pairs = first.as_flattened().iter().zip(close.as_flattened());
        assert!(pairs.all(|(found, close)| (found - close).abs() < 0.01));
        let (input, flags) = (region.upload(&items)?, region.upload(&heads)?);
        region.reserve(input, 3 * LARGE)?;
        let scan = segmented::sum().inclusive();
        check_cut(region, &scan, ((input, flags), input), [LARGE; 3], |_| first.clone())
    });
}

#[test]
fn each_segment_has_one_total() {
    let (maps, heads) = (Affine::random(7, LARGE), random_heads(8, LARGE));
    let twin = |len| segments(&maps[..len], &heads).map(|range| composed(&maps[range])).collect();
    also_with_stalls(|region| {
        let (input, flags) = (counted(region, &maps, 9)?, region.upload(&heads)?);
        let reduce = segmented::by(Affine::operator()).reduce();
        check_cut(region, &reduce, ((input, flags), input), edge_lengths(LARGE), twin)
    });
}

#[test]
fn too_many_totals_overflow_and_grow() {
    on_both_paths(|region| {
        let input = (region.upload(&[1_u32, 2, 3, 4])?, region.upload(&[0, 1, 0, 1])?);
        let totals = region.counted(2)?;
        let (mut plan, report) = run(region, segmented::sum().reduce_into(), (input, totals))?;
        assert_eq!(report.overflows()[0].needed, 3);
        assert_eq!(region.read_truncated(totals)?.wait()?, [1, 5]);
        plan.grow(region, &report)?;
        plan.run(region)?;
        assert_eq!(read(region, totals)?, [1, 5, 4]);
        Ok(())
    });
}

#[test]
fn offsets_give_the_identity_for_empty_segments() {
    let (maps, heads) = (Affine::random(9, LARGE), random_heads(10, LARGE));
    let copies = |at: usize| if heads[at] == 0 { 0 } else { 1 + heads[at] as usize / 5 % 3 };
    let inner = Vec::from_iter((0..LARGE).flat_map(|at| vec![at as u32; copies(at)]));
    let end = LARGE as u32;
    let cases = [
        [&[0, 0], &inner[..], &[end, end]].concat(),
        inner[100..5000].to_vec(),
        vec![0, end],
        vec![7, 7, 7, 9],
        vec![end, end],
        vec![3],
        Vec::new(),
    ];
    also_with_stalls(|region| {
        let (input, offsets) = (region.upload(&maps)?, counted(region, &cases[0], 9)?);
        let reduce = segmented::by(Affine::operator()).reduce_by_offsets();
        let mut plan = reduce.compile(region, &(), (input, offsets))?;
        for case in &cases {
            region.write(offsets, case)?;
            plan.run(region)?.wait()?;
            let totals = case.windows(2).map(|ends| composed(&maps[ends[0] as _..ends[1] as _]));
            assert_same(&read(region, plan.output())?, &Vec::from_iter(totals), case.len());
        }
        Ok(())
    });
}

#[test]
fn offsets_are_checked_and_fill_a_plain_output() {
    let reduce = segmented::by(Operator::<f32>::min()).reduce_by_offsets_into();
    on_both_paths(|region| {
        let (items, offsets) = (region.upload(&[3.0, 1.0, 4.0])?, region.upload(&[0, 2, 2, 3])?);
        let least = region.buffer(3)?;
        let (mut plan, _) = run(region, &reduce, ((items, offsets), least))?;
        assert_eq!(read(region, least)?, [1.0, f32::INFINITY, 4.0]);
        region.write(items, &[f32::NAN, f32::NAN, 4.0])?;
        plan.run(region)?;
        assert_eq!(read(region, least)?, [f32::INFINITY, f32::INFINITY, 4.0]);
        for wrong in [[0, 2, 1, 3], [0, 2, 2, 4], [u32::MAX, 0, 0, 3]] {
            region.write(offsets, &wrong)?;
            assert_error(plan.run(region)?.wait(), &["segmented reduce", "must not descend"]);
        }
        region.write(offsets, &[0; 4])?;
        region.set_len(items, 0)?;
        plan.run(region)?.wait()?;
        assert_eq!(read(region, least)?, [f32::INFINITY; 3]);
        let short = region.buffer(2)?;
        assert_error(run(region, &reduce, ((items, offsets), short)), &["at least 3", "has 2"]);
        Ok(())
    });
}

#[test]
fn values_are_reduced_by_runs_of_keys() {
    let keys = random_runs(11, LARGE, &[1_u64, 1 << 32, 1 << 32 | 1, 0]);
    let values = Vec::from_iter(random_floats(12, LARGE).iter().map(|x| (x * 100.0).round()));
    let twin = |len| {
        let pairs = Vec::from_iter(keys[..len].iter().zip(&values));
        let runs = pairs.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| (*run[0].0, run.iter().map(|pair| pair.1).sum::<f32>())).unzip()
    };
    on_both_paths(|region| {
        let input = (counted(region, &keys, 9)?, region.upload(&values)?);
        let reduce = segmented::sum().reduce_by_key();
        check_cut(region, &reduce, (input, input.0), edge_lengths(LARGE), twin)?;
        assert_error(reduce.apply(region.gpu(), (&keys, &values[..5])), &["by key", "has 5"]);
        Ok(())
    });
}

#[test]
fn maps_of_keys_and_values_are_fused() {
    let greatest_by_tens = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let pairs = (graph.map::<u32>(input, "x / 10u")?, graph.map::<u32>(input, "x % 10u")?);
        graph.add(segmented::by(Operator::max()).reduce_by_key(), pairs)
    });
    on_paths_with_eight_bindings(|region| {
        let input = region.upload(&[11, 17, 12, 40, 5, 3])?;
        let (plan, _) = run(region, &greatest_by_tens, input)?;
        let (keys, totals) = plan.output();
        assert_eq!((read(region, keys)?, read(region, totals)?), (vec![1, 4, 0], vec![7, 0, 5]));
        assert_eq!(plan.stats().fused, 2);
        Ok(())
    });
}

#[test]
fn a_broken_operator_is_shown_in_the_error() {
    let broken = segmented::by(Operator::new("a + c", 0_u32)).inclusive();
    assert_error(broken.apply(fast(), (&[1], &[1])), &["`c`", "| a + c"]);
}

#[test]
fn a_large_item_is_reduced_within_default_limits() {
    let last = Operator::new("later(a, b)", [0_u32; 9]).helpers(
        "fn later(a: array<u32, 9>, b: array<u32, 9>) -> array<u32, 9> {
            if b[8] == 0u { return a; }
            return b;
        }",
    );
    let items = Vec::from_iter((1..=9000).map(|at| [at; 9]));
    let heads = random_heads(13, items.len());
    let expected = Vec::from_iter(segments(&items, &heads).map(|range| items[range.end - 1]));
    let found = segmented::by(last).reduce().apply(baseline(), (&items, &heads)).unwrap();
    assert_same(&found, &expected, "9 words");
}
