use std::cmp::Reverse;

use gexec::prelude::*;
use gexec::sort::Sort;
use gexec_primitives::tuning::with_overrides;
use gexec_tests::*;

use crate::support::*;

fn sorted<T: Copy, K: Ord>(key: impl Fn(&T) -> K) -> impl Fn(&[T]) -> Vec<T> {
    move |data| {
        let mut data = data.to_vec();
        data.sort_by_key(&key);
        data
    }
}

fn indices<T, K: Ord>(key: impl Fn(&T) -> K) -> impl Fn(&[T]) -> Vec<u32> {
    move |data| sorted(|&at: &u32| key(&data[at as usize]))(&Vec::from_iter(0..data.len() as u32))
}

#[test]
fn keys_match_the_cpu() {
    let data = random::<u32>(1, LARGE);
    also_with_stalls(|region| check(region, &sort::keys(), &data, sorted(|&key| key)));
}

#[test]
fn skewed_keys_are_sorted_stably() {
    let few: Vec<u32> =
        random::<u32>(2, LARGE).iter().map(|x| [0, 7, 0x100, u32::MAX][*x as usize % 4]).collect();
    let ascending: Vec<u32> = (0..LARGE as u32).map(|at| at / 3).collect();
    also_with_stalls(|region| {
        for data in [&few, &ascending, &vec![u32::MAX; LARGE], &random(3, 500_000)] {
            check_large(region, &sort::argsort(), data, indices(|&key| key))?;
            check_large(
                region,
                &Sort::new().descending().argsort(),
                data,
                indices(|&key| Reverse(key)),
            )?;
        }
        Ok(())
    });
}

#[test]
fn every_way_of_running_a_round_agrees() {
    let data: Vec<u32> = random::<u32>(4, LARGE).iter().map(|x| x & 0xf0ff_00ff).collect();
    let ways: [&[_]; 2] = [&[("most_lanes", 128)], &[("takes_tickets", 0)]];
    for knobs in ways {
        let region = &mut GBufferRegion::new(fast());
        with_overrides(knobs, || check_large(region, &sort::argsort(), &data, indices(|&key| key)))
            .unwrap();
    }
}

#[test]
fn evens_come_before_odds_and_each_ascend() {
    let values: Vec<u32> = (0..100_000).collect();
    let keys: Vec<u32> = values.iter().map(|value| value % 2).collect();
    let records: Vec<[u32; 2]> = values.iter().map(|&value| [value % 2, value]).collect();
    on_both_paths(|region| {
        let (sorted_keys, sorted_values) = sort::pairs().apply(region.gpu(), (&keys, &values))?;
        assert_same(&sorted_keys, &sorted(|&key| key)(&keys), "keys");
        assert_same(&sorted_values, &sorted(|value| value % 2)(&values), "values");
        check(
            region,
            &sort::interleaved::<u32, _>(),
            &records,
            sorted(|record: &[u32; 2]| record[0]),
        )
    });
}

#[test]
fn the_result_is_in_the_output_for_every_key_width() {
    let data = random::<u32>(5, LARGE);
    on_both_paths(|region| {
        for bits in [0, 1, 4, 8, 13, 16, 24, 32] {
            let sort = Sort::new().key_bits(bits);
            let (keys, values) =
                (region.upload(&[3_u32, 1, 2])?, region.upload(&[30_u32, 10, 20])?);
            let (plan, _) = run(region, sort.pairs(), (keys, values))?;
            assert!(bits < 2 || read(region, plan.output().1)? == [10, 20, 30], "{bits} bits");
            assert_eq!(
                (read(region, keys)?, read(region, values)?),
                (vec![3, 1, 2], vec![30, 10, 20])
            );
            let twin = sorted(|&key: &u32| u64::from(key) % (1 << bits));
            check_large(region, &sort.keys(), &data, &twin)?;
            for len in [100, LARGE] {
                let keys = region.upload(&data[..len])?;
                run(region, sort.keys_into(), (keys, keys))?;
                assert_same(
                    &read(region, keys)?,
                    &twin(&data[..len]),
                    format_args!("{bits} bits in place"),
                );
            }
        }
        Ok(())
    });
}

#[test]
fn signed_keys_sort_by_value() {
    let data = random::<i32>(6, LARGE);
    on_both_paths(|region| {
        check_large(region, &sort::keys(), &data, sorted(|&key| key))?;
        check_large(region, &Sort::new().descending().keys(), &data, sorted(|&key| Reverse(key)))?;
        check_large(region, &Sort::new().key_bits(12).keys(), &data, sorted(|&key: &i32| key << 20))
    });
}

#[test]
fn floats_have_the_total_order() {
    let mut data = random::<f32>(7, LARGE);
    data[..6].copy_from_slice(&[f32::NAN, -1.0, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0]);
    on_both_paths(|region| {
        for (len, sort, sign) in
            [(6, Sort::new(), 1), (LARGE, Sort::new(), 1), (LARGE, Sort::new().descending(), -1)]
        {
            let mut expected = data[..len].to_vec();
            expected.sort_by(|a, b| (a.total_cmp(b) as i32 * sign).cmp(&0));
            let found = sort.keys().apply(region.gpu(), &data[..len])?;
            assert_same::<u32>(bytemuck::cast_slice(&found), bytemuck::cast_slice(&expected), len);
        }
        Ok(())
    });
}

#[test]
fn wide_keys_need_no_feature() {
    let data: Vec<u64> =
        random::<u64>(8, LARGE).iter().map(|x| x & 0x8100_00ff_8000_0fff).collect();
    let (signed, floats): (&[i64], &[f64]) =
        (bytemuck::cast_slice(&data), bytemuck::cast_slice(&data));
    on_both_paths(|region| {
        check_large(region, &sort::keys(), &data, sorted(|&key| key))?;
        check_large(
            region,
            &Sort::new().key_bits(40).keys(),
            &data,
            sorted(|&key: &u64| key << 24),
        )?;
        check_large(
            region,
            &Sort::new().descending().argsort(),
            signed,
            indices(|&key| Reverse(key)),
        )?;
        let mut expected = floats.to_vec();
        expected.sort_by(f64::total_cmp);
        let found = sort::keys().apply(region.gpu(), floats)?;
        assert_same::<u64>(bytemuck::cast_slice(&found), bytemuck::cast_slice(&expected), "f64");
        Ok(())
    });
}

#[test]
fn values_and_records_of_any_size_follow_their_keys() {
    on_both_paths(|region| {
        let pairs = Affine::random(9, LARGE);
        check_large(
            region,
            &sort::records::<i32, _>("x.shift % 1000"),
            &pairs,
            sorted(|x: &Affine| x.shift % 1000),
        )?;
        let quads = random::<[u32; 4]>(10, LARGE);
        check_large(
            region,
            &sort::interleaved::<u64, _>(),
            &quads,
            sorted(|x: &[u32; 4]| (x[1], x[0])),
        )?;
        let (large, twin) = (random::<[i32; 7]>(11, LARGE), sorted(|x: &[i32; 7]| x[0]));
        check_large(region, &sort::interleaved::<i32, _>(), &large, &twin)?;
        let records = counted(region, &large, 100)?;
        run(region, Sort::new().records_into::<i32, _>("x[0]"), (records, records))?;
        assert_same(&read(region, records)?, &twin(&large), "in place");
        Ok(())
    });
}

#[test]
fn scratch_is_at_most_a_fifth_more_than_the_input() {
    on_paths_with_eight_bindings(|region| {
        let (keys, values) = (region.buffer::<u32>(1_000_000)?, region.buffer::<u32>(1_000_000)?);
        let of_keys = sort::keys().compile(region, &(), keys)?.stats().scratch_bytes;
        let of_pairs = sort::pairs().compile(region, &(), (keys, values))?.stats().scratch_bytes;
        let of_records = sort::interleaved::<u32, [u32; 2]>()
            .compile(region, &(), keys.cast())?
            .stats()
            .scratch_bytes;
        assert!(
            of_keys.max(of_pairs / 2).max(of_records) <= 4_800_000,
            "{of_keys} {of_pairs} {of_records}"
        );
        Ok(())
    });
}

#[test]
fn bad_arguments_are_errors() {
    assert_error(Sort::new().key_bits(33).keys().apply(fast(), &[1_u32]), &["33", "32"]);
    assert_error(Sort::new().key_bits(16).keys().apply(fast(), &[1.0_f32]), &["floats"]);
    assert_error(
        sort::pairs().apply(fast(), (&[2_u32, 1], &[5_u32])),
        &["sort", "at least 2", "has 1"],
    );
    assert_error(sort::interleaved::<u64, u32>().apply(fast(), &[1]), &["too short"]);
    assert_error(sort::records::<u32, f32>("x").apply(fast(), &[1.0]), &["f32", "u32"]);
}

#[test]
fn keys_ranked_by_atomics_are_right_in_whatever_order_those_come() -> gexec::Result<()> {
    // A key of all ones has the digits of the padding after a tile's last item.
    let mut words = random::<u32>(12, LARGE);
    words.iter_mut().step_by(3).for_each(|word| *word |= 0xffff);
    let few = Vec::from_iter(words.iter().map(|word| word & 0x0301_ffff | 0xfcfe_0000));
    let floats: Vec<u64> =
        random::<u64>(13, LARGE).iter().map(|x| x & 0x8100_0003_ff00_0fff).collect();
    let by_total_order =
        |&bits: &u64| Reverse(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 });
    let descending = Sort::new().descending().keys::<f64>();
    let descending = descending.contramap(|bits: &GBuffer<u64>| bits.cast()).map(GBuffer::cast);
    // Only a device with subgroups ranks by atomics.
    let region = &mut GBufferRegion::new(fast());
    let knobs = |is_reversed| [("sort_by_atomics", 1), ("reverses_atomics", is_reversed)];
    with_overrides(&knobs(0), || check_large(region, &sort::keys(), &words, sorted(|&x| x)))?;
    with_overrides(&knobs(1), || {
        check_large(region, &sort::keys(), &words, sorted(|&x| x))?;
        check_large(region, &descending, &floats, sorted(by_total_order))?;
        with_overrides(&[("least_paired_items", 0)], || {
            check_large(region, &sort::argsort(), &few, indices(|&x| x))
        })
    })
}

#[test]
fn rounds_in_which_all_keys_agree_are_left_out() {
    let (words, wide) = (random::<u32>(14, 20_000), random::<u64>(15, 20_000));
    on_both_paths(|region| {
        let (keys, wide_keys) = (region.upload(&words)?, region.upload(&wide)?);
        let both = sort::argsort().contramap(|l: &(GBuffer<u32>, GBuffer<u64>)| l.0);
        let both = both.zip(sort::keys().contramap(|l: &(_, GBuffer<u64>)| l.1));
        // Checked mode poisons what a pass promises to write, and a pass that is left out must not.
        let mut plan = with_overrides(&[("least_paired_items", 0)], || {
            let mut plan = both.compile(region, &(), (keys, wide_keys))?;
            plan.set_checked(region, true).map(|()| plan)
        })?;
        for digits in (0..16).chain([0x35, 0x80, 0xc3, 0xfe]) {
            let bytes = std::array::from_fn(|k| if digits >> k & 1 == 1 { 255 } else { 0 });
            let masked = |x: u64| x & u64::from_le_bytes(bytes) | 0x0180_0180_0180_0180;
            let words = Vec::from_iter(words.iter().map(|&x| masked(x.into()) as u32));
            let wide = Vec::from_iter(wide.iter().map(|&x| masked(x)));
            region.write(keys, &words)?;
            region.write(wide_keys, &wide)?;
            plan.run(region)?.wait()?;
            assert_same(&read(region, plan.output().0)?, &indices(|&x| x)(&words), digits);
            assert_same(&read(region, plan.output().1)?, &sorted(|&x| x)(&wide), digits);
        }
        Ok(())
    });
}

#[test]
fn pairs_that_travel_as_records_come_apart_again() {
    let (keys, values) = (random::<i32>(16, LARGE), random::<u32>(17, LARGE));
    let keys = Vec::from_iter(keys.iter().map(|key| key & -0x00ff_0f00));
    let order = indices(|&key| key)(&keys);
    on_both_paths(|region| {
        let columns = (counted(region, &keys, 5)?, region.upload(&values)?);
        let in_place = || run(region, sort::pairs_into(), (columns, columns));
        with_overrides(&[("least_paired_items", 0)], in_place)?;
        let expected = order.iter().map(|&at| (keys[at as usize], values[at as usize]));
        let found = read(region, columns.0)?.into_iter().zip(read(region, columns.1)?);
        assert_same(&Vec::from_iter(found), &Vec::from_iter(expected), "pairs");
        Ok(())
    });
}
