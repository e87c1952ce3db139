use std::cmp::Reverse;

use gexec::Result;
use gexec::prelude::*;
use gexec::sort::Sort;
use gexec_primitives::tuning::with_overrides;

use crate::support::*;

/// The indices of `keys` after a stable sort of each segment.
fn order_of<T, K: Ord>(keys: &[T], offsets: &[u32], key: impl Fn(&T) -> K) -> Vec<usize> {
    let mut order = Vec::from_iter(0..keys.len());
    segments(offsets).for_each(|range| order[range].sort_by_key(|&at| key(&keys[at])));
    order
}

/// Checks that `program` gives `item` of each index, in the order of `key`.
fn check_shapes<T: GStruct, K: Ord, U: GStruct + PartialEq + std::fmt::Debug>(
    region: &mut GBufferRegion,
    program: &GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<U>>,
    (keys, key): (&[T], impl Fn(&T) -> K),
    item: impl Fn(usize) -> U,
) -> Result<()> {
    let layout = (counted(region, keys, 9)?, region.counted(MOST_OFFSETS)?);
    let mut plan = program.compile(region, &(), layout)?;
    for len in [keys.len(), 1025, 0] {
        region.set_len(layout.0, len)?;
        for (shape, offsets) in shapes(len) {
            region.write(layout.1, &offsets)?;
            plan.run(region)?.wait()?;
            let expected = order_of(&keys[..len], &offsets, &key).into_iter().map(&item);
            let case = format_args!("{shape}, {len} items");
            assert_same(&read(region, plan.output())?, &Vec::from_iter(expected), case);
        }
    }
    Ok(())
}

#[test]
fn any_mix_of_lengths_is_sorted_stably() {
    // Many keys are equal, and the least and the greatest are among them.
    let keys = Vec::from_iter(random::<i32>(1, 40_000).iter().map(|x| (x >> 28) * 0x0f00_0001));
    let keys = Vec::from_iter(keys.iter().map(|&x| [i32::MIN, i32::MAX, x, x][x as usize % 4]));
    on_both_paths(|region| {
        with_overrides(&[("stall_period", 3), ("chain_polls", 2)], || {
            check_shapes(region, &sort::segmented().argsort(), (&keys, |&x| x), |at| at as u32)
        })
    });
}

#[test]
fn bare_keys_come_back_with_all_their_bits() {
    let bits = Vec::from_iter(random::<u64>(2, 20_000).iter().map(|x| x & 0xfff0_0001_0000_0003));
    let total_order = |&x: &u64| Reverse(if x >> 63 == 1 { !x } else { x | 1 << 63 });
    let floats = Sort::new().descending().segmented().keys::<f64>().map(GBuffer::cast);
    let floats = floats.contramap(|l: &(GBuffer<u64>, _)| (l.0.cast(), l.1));
    on_both_paths(|region| {
        with_overrides(&[("sort_by_atomics", 1), ("reverses_atomics", 1)], || {
            check_shapes(region, &floats, (&bits, total_order), |at| bits[at])
        })
    });
}

#[test]
fn wide_values_follow_some_bits_of_their_keys_in_place() {
    let (keys, values) = (random::<u32>(3, 9000), random::<[u32; 5]>(4, 9000));
    let offsets = [2, 50, 50, 7000, 8999];
    let order = order_of(&keys, &offsets, |key| key % 32);
    on_both_paths(|region| {
        let columns = (region.upload(&keys)?, region.upload(&values)?);
        let layout = ((columns, region.upload(&offsets)?), columns);
        run(region, Sort::new().key_bits(5).segmented().pairs_into(), layout)?;
        let found = read(region, columns.0)?.into_iter().zip(read(region, columns.1)?);
        let expected = order.iter().map(|&at| (keys[at], values[at]));
        assert_same(&Vec::from_iter(found), &Vec::from_iter(expected), "pairs");
        Ok(())
    });
}

#[test]
fn an_output_that_is_too_small_is_an_overflow_that_growing_cures() {
    let (keys, offsets) = (random::<u32>(5, 9000), [0, 10, 9000]);
    on_both_paths(|region| {
        let layout = ((region.upload(&keys)?, region.upload(&offsets)?), region.counted(5000)?);
        let (mut plan, report) = run(region, sort::segmented().keys_into(), layout)?;
        assert_eq!(report.overflows()[0].needed, 9000);
        plan.grow(region, &report)?;
        plan.run(region)?.wait()?;
        let expected = order_of(&keys, &offsets, |&key| key).into_iter().map(|at| keys[at]);
        assert_same(&read(region, layout.1)?, &Vec::from_iter(expected), "keys");
        Ok(())
    });
}
