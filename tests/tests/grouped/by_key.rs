use std::collections::BTreeMap;

use gexec::prelude::*;
use gexec::{HostLayout, Result};
use gexec_primitives::tuning::with_overrides;

use crate::support::*;

const ITEMS: usize = 20_000;

/// Calls `test` on both devices, with inputs of a thousand items counting as large.
fn with_sampling(mut test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    let knobs = [("least_sampled_items", 1000), ("sampled_items", 512)];
    on_both_paths(|region| with_overrides(&knobs, || test(region)));
}

/// Keys that are few, few but for one that no sample holds, many, too short to sample, and none.
fn key_sets() -> Vec<Vec<i64>> {
    let pool = random::<i64>(1, 3000);
    let keys = |distinct: usize| {
        Vec::from_iter(random_words(2, ITEMS).iter().map(|&word| pool[word as usize % distinct]))
    };
    let mut rare = keys(5);
    rare[ITEMS - 1] = pool[0] ^ 1 << 40;
    vec![keys(1), keys(23), rare, keys(3000), keys(5)[..999].to_vec(), vec![]]
}

#[test]
fn few_and_many_keys_give_their_totals_in_order() {
    let maps = Affine::random(3, ITEMS);
    with_sampling(|region| {
        let layout = (region.counted(ITEMS)?, region.upload(&maps)?);
        let mut plan = group::by_key().totals(Affine::operator()).compile(region, &(), layout)?;
        for keys in key_sets() {
            region.write(layout.0, &keys)?;
            plan.run(region)?.wait()?;
            let mut groups = BTreeMap::new();
            for (&key, &map) in keys.iter().zip(&maps) {
                let total = groups.entry(key).or_insert(Affine::IDENTITY);
                *total = total.then(map);
            }
            assert_eq!(plan.output().download(region)?, groups.into_iter().unzip());
        }
        Ok(())
    });
}

#[test]
fn counts_overflow_a_small_output_and_fit_it_after_growing() {
    with_sampling(|region| {
        let layout = (region.buffer::<i32>(ITEMS)?, (region.counted(2)?, region.counted(2)?));
        let mut plan = group::by_key().counts_into().compile(region, &(), layout)?;
        for keys in key_sets() {
            let keys = Vec::from_iter(keys.iter().map(|key| (key >> 32) as i32));
            let mut counts = BTreeMap::new();
            keys.iter().for_each(|&key| *counts.entry(key).or_insert(0) += 1);
            region.write(layout.0, &keys)?;
            let report = plan.run(region)?.wait()?;
            assert_eq!(report.overflows().is_empty(), counts.len() <= region.capacity(layout.1.0)?);
            plan.grow(region, &report)?;
            plan.run(region)?.wait()?;
            assert_eq!(layout.1.download(region)?, counts.into_iter().unzip());
        }
        Ok(())
    });
}

#[test]
fn float_keys_are_equal_by_their_bits() {
    let keys = [0.0, f32::NAN, -0.0, 0.0, f32::NAN];
    let (keys, counts) = group::by_key().counts().apply(baseline(), &keys).unwrap();
    assert_eq!(bytemuck::cast_slice::<f32, u32>(&keys), [-0.0, 0.0, f32::NAN].map(f32::to_bits));
    assert_eq!(counts, [1, 2, 2]);
}
