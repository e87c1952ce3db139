use std::cmp::Ordering;

use gexec::Result;
use gexec::prelude::*;
use gexec::top_k::TopK;

use crate::support::*;

const ITEMS: usize = 9001;
const MOST_K: usize = 40;
/// So little room that a select must go on through the digits of the key and of the index.
const TIGHT: [(&str, u32); 2] = [("top_k_room", 2), ("top_k_workgroups", 3)];

/// Keys that are spread out, that repeat, that differ only in their lowest bits, and that are equal.
fn inputs<K: Ordered>() -> [Vec<K>; 4] {
    let close = |word: u32| {
        let bits = 0x4000_0000_4000_0000 | u64::from(word % 900);
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<K>()])
    };
    let close = Vec::from_iter(random_words(3, ITEMS).into_iter().map(close));
    [random(1, ITEMS), repeating(2, ITEMS, 12), vec![close[0]; ITEMS], close]
}

/// Takes `k` from the GPU, so that one plan serves for all.
fn check_pairs<K: Ordered>(
    region: &mut GBufferRegion,
    choose: fn(Size) -> TopK,
    order: fn(&K, &K) -> Ordering,
    is_counted: bool,
) -> Result<()> {
    let (values, k) = (random::<[u32; 5]>(4, ITEMS), region.upload(&[0])?);
    let input = (placed(region, &[K::zeroed(); ITEMS], is_counted)?, region.upload(&values)?);
    let program = choose(Size::counter(k, 0, MOST_K)).pairs();
    let mut plan = with_overrides(&TIGHT, || program.compile(region, &(), input))?;
    for (kind, keys) in inputs::<K>().iter().enumerate() {
        for len in [ITEMS, 1024, 81, 1, 0] {
            region.write(input.0, &keys[..len])?;
            let ranks = ranking(&keys[..len], order);
            for wanted in [1000, 1, 0] {
                region.write(k, &[wanted as u32])?;
                plan.run(region)?.wait()?;
                let first = &ranks[..wanted.min(MOST_K).min(len)];
                let case = format!("{wanted} of {len} in input {kind}");
                assert_holds(region, plan.output().0, &picked(keys, first), &case);
                assert_holds(region, plan.output().1, &picked(&values, first), &case);
            }
        }
    }
    Ok(())
}

#[test]
fn narrow_keys_come_as_from_a_stable_sort() {
    on_both_paths(|region| check_pairs(region, top_k::least, u32::order, true));
    on_first_path(|region| {
        check_pairs(region, top_k::least, i32::order, false)?;
        check_pairs(region, top_k::greatest, descending::<f32>, false)
    });
}

#[test]
fn wide_keys_come_as_from_a_stable_sort() {
    on_first_path(|region| {
        check_pairs(region, top_k::greatest, descending::<u64>, true)?;
        check_pairs(region, top_k::least, f64::order, false)
    });
}

#[test]
fn ties_take_several_digits_of_the_index() {
    // The wanted keys are spread over the input, and the first of them is not in the first bin.
    let keys = Vec::from_iter((0..LARGE).map(|at| u32::from(at < 33_333 || at % 7 == 0)));
    on_both_paths(|region| {
        let (input, given) = (counted(region, &keys, 9)?, region.buffer(9)?);
        let program = top_k::least(5).indices_into();
        let found = with_overrides(&TIGHT, || output(region, program, (input, given)))?;
        assert_eq!(found, ranking(&keys, u32::order)[..5]);
        Ok(())
    });
}

#[test]
fn a_small_input_is_sorted_whole() {
    let keys = repeating::<u32>(1, 300, 50);
    let ranks = ranking(&keys, descending);
    on_first_path(|region| {
        let input = region.upload(&keys)?;
        for k in [0, 7, 300, usize::MAX] {
            let both = top_k::greatest(k).keys().zip(top_k::greatest(k).indices());
            let (plan, _) = run(region, both, input)?;
            assert_holds(region, plan.output().0, &picked(&keys, &ranks[..k.min(300)]), k);
            assert_holds(region, plan.output().1, &ranks[..k.min(300)], k);
        }
        assert_eq!(top_k::least(3).keys::<u32>().apply(region.gpu(), &[])?, []);

        let given = (region.counted(2)?, region.counted(3)?);
        let program = top_k::greatest(7).pairs_into();
        let (mut plan, report) = run(region, &program, ((input, input), given))?;
        assert!(plan.grow(region, &report)?);
        plan.run(region)?.wait()?;
        assert_holds(region, given.0, &picked(&keys, &ranks[..7]), "given keys");
        assert_holds(region, given.1, &picked(&keys, &ranks[..7]), "given values");
        let aliased = run(region, &program, ((input, input), (given.0, given.0)));
        assert!(matches!(aliased, Err(gexec::Error::Aliased { .. })));
        Ok(())
    });
}

#[test]
fn a_map_of_floats_is_not_written_out() {
    let best = GExecution::<(), [GBuffer<f32>; 2]>::build(|graph, _, [input, output]| {
        let scores = graph.map(input, "-2.0 * x")?;
        graph.add(top_k::greatest(100).keys_into(), (scores, output))
    });
    let data = random_floats(1, LARGE);
    let expected = sorted(Vec::from_iter(data.iter().map(|x| -2.0 * x)), descending);
    on_first_path(|region| {
        let layout = [counted(region, &data, 9)?, region.buffer(100)?];
        let knobs = [("top_k_room", 1024), ("top_k_rows", 2), ("top_k_copies", 4)];
        let (plan, _) = with_overrides(&knobs, || run(region, &best, layout))?;
        assert_holds(region, plan.output(), &expected[..100], "mapped");
        assert!(plan.stats().scratch_bytes < LARGE as u64, "{}", plan.explain());
        Ok(())
    });
}
