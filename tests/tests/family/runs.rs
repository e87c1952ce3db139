use gexec::prelude::*;
use gexec::runs::KeyRange;

use crate::support::*;

fn encoded<K: Copy + PartialEq>(keys: &[K]) -> (Vec<K>, Vec<u32>) {
    keys.chunk_by(K::eq).map(|run| (run[0], run.len() as u32)).unzip()
}

#[test]
fn unique_keeps_the_first_of_each_run() {
    let keys = random_runs(1, LARGE, &[0, 1, u32::MAX]);
    also_with_stalls(|region| {
        let input = counted(region, &keys, 9)?;
        let twin = |len| encoded(&keys[..len]).0;
        check_cut(region, &runs::unique(), (input, input), edge_lengths(LARGE), twin)
    });
}

#[test]
fn runs_are_encoded_with_their_lengths() {
    let keys = random_runs(2, LARGE, &[0, -1, 7]);
    also_with_stalls(|region| {
        let (input, twin) = (region.upload(&keys)?, |len| encoded(&keys[..len]));
        check_cut(region, &runs::encode(), (input, input), edge_lengths(LARGE), twin)
    });
}

#[test]
fn keys_are_compared_by_the_bits_of_their_fields() {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, GStruct)]
    struct Key {
        place: [u32; 2],
        weight: f32,
        _padding: u32,
    }
    let key = |y, weight, _padding| Key { place: [1, y], weight, _padding };
    let nan = f32::NAN;
    let keys = [key(0, nan, 1), key(0, nan, 2), key(0, 0.0, 2), key(0, -0.0, 2), key(1, -0.0, 2)];
    let fields = |key: &Key| (key.place, key.weight.to_bits());
    let expected = [0, 2, 3, 4].map(|at| fields(&keys[at])).repeat(300);
    on_both_paths(|region| {
        let found = runs::unique().apply(region.gpu(), &keys.repeat(300))?;
        assert_same(&Vec::from_iter(found.iter().map(fields)), &expected, "keys");
        Ok(())
    });
}

#[test]
fn too_many_runs_overflow_and_grow() {
    on_both_paths(|region| {
        let keys = region.upload(&[4_u32, 4, 5, 6, 6, 6])?;
        let (firsts, lengths) = (region.counted(1)?, region.counted(2)?);
        let (mut plan, report) = run(region, runs::encode_into(), (keys, (firsts, lengths)))?;
        assert_eq!(Vec::from_iter(report.overflows().iter().map(|full| full.needed)), [3, 3]);
        plan.grow(region, &report)?;
        plan.run(region)?;
        assert_eq!((read(region, firsts)?, read(region, lengths)?), (vec![4, 5, 6], vec![2, 1, 3]));
        let fixed = region.buffer(6)?;
        assert_error(run(region, runs::unique_into(), (keys, fixed)), &["unique", "counted"]);
        Ok(())
    });
}

#[test]
fn every_key_has_its_range() {
    let mut keys = random_runs(3, LARGE, &Vec::from_iter((0..900).map(|key| 5 + key * key / 700)));
    keys.sort_unstable();
    let twin = |len| {
        let before = |key| keys[..len].partition_point(|&other| other < key) as u32;
        (0..1000).map(|key| KeyRange { start: before(key), end: before(key + 1) }).collect()
    };
    on_both_paths(|region| {
        let sorted = counted(region, &keys, 9)?;
        check_cut(region, &runs::ranges(1000), (sorted, sorted), SOME_LENGTHS, twin)?;
        let layout = (region.upload(&keys)?, region.buffer(1000)?);
        check_cut(region, &runs::ranges_into(), (layout, layout.0), SOME_LENGTHS, twin)
    });
}

#[test]
fn the_ranges_of_unsorted_keys_stay_within_the_buffer() {
    let keys = Vec::from_iter(random_words(4, 5000).iter().map(|word| word % 100));
    let ranges = runs::ranges(100).apply(baseline(), &keys).unwrap();
    assert!(ranges.iter().all(|range| range.start <= range.end && range.end <= 5000));
}
