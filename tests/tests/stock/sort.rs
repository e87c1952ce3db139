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
