//! The ready-made steps, on one input in random cuts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::stock::{Affine, random, running};
use gexec_tests::{baseline, on_both_paths, seeds};

use crate::{chunks, random_cuts};

const ITEMS: usize = 700;

#[test]
fn scans_and_reductions_go_on_in_the_order_of_the_chunks() {
    let maps = Affine::random(1, ITEMS);
    let inclusive = running(&maps, Affine::IDENTITY, Affine::then);
    let exclusive = [&[Affine::IDENTITY], &inclusive[..ITEMS - 1]].concat();
    let scans = [
        (streaming::inclusive_scan(Affine::operator()), &inclusive),
        (streaming::exclusive_scan(Affine::operator()), &exclusive),
    ];
    on_both_paths(|region| {
        for seed in seeds(0..3) {
            for (scan, expected) in &scans {
                let mut pipe = scan.stateful_pipe(region.gpu())?;
                assert_eq!(
                    &pipe.iter(chunks(&maps, seed)).collect::<Result<Vec<_>>>()?.concat(),
                    *expected
                );
                assert_eq!(pipe.state()?.wait()?, inclusive[ITEMS - 1..]);
            }
            let total =
                streaming::reduce(Affine::operator()).fold(region.gpu(), chunks(&maps, seed))?;
            assert_eq!(total, inclusive[ITEMS - 1..]);
        }
        let total =
            streaming::reduce(Affine::operator()).fold(region.gpu(), chunks(&maps[..0], 0))?;
        assert_eq!(total, [Affine::IDENTITY]);
        Ok(())
    });
}

#[test]
fn a_shorter_output_keeps_the_totals_past_its_end() -> Result<()> {
    let chunks: [&[u32]; 4] = [&[1, 2, 3], &[10], &[], &[100, 100, 100, 100]];
    let sums = streaming::totals(GExecution::new(), Operator::<u32>::sum());
    assert_eq!(sums.fold(baseline(), chunks)?, [111, 102, 103, 100]);
    Ok(())
}

#[test]
fn totals_can_be_larger_than_a_binding() -> Result<()> {
    let counts = streaming::counts(histogram::by_index(1000));
    let counts = counts.fold(gexec_tests::narrow(), [vec![999, 0], vec![999]])?;
    assert_eq!(counts, [&[1][..], &[0; 998], &[2]].concat());
    Ok(())
}

#[test]
fn counts_pass_32_bits() -> Result<()> {
    let indices = Vec::from_iter(random::<u32>(2, ITEMS).iter().map(|word| word % 3));
    let start = u64::from(u32::MAX) - 5;
    let mut pipe = streaming::counts(histogram::by_index(3)).stateful_pipe(baseline())?;
    pipe.set_state([start; 3])?;
    pipe.iter(chunks(&indices, 4)).collect::<Result<()>>()?;
    let count = |bin| start + indices.iter().filter(|&&index| index == bin).count() as u64;
    assert_eq!(pipe.state()?.wait()?, [0, 1, 2].map(count));
    Ok(())
}

#[test]
fn groups_and_the_best_keys_are_those_of_the_whole() -> Result<()> {
    let keys = Vec::from_iter(random::<i32>(3, ITEMS).iter().map(|key| key % 100));
    let maps = Affine::random(4, ITEMS);
    let (mut totals, mut counts) = (BTreeMap::new(), BTreeMap::new());
    for (&key, &map) in keys.iter().zip(&maps) {
        let total = totals.entry(key).or_insert(Affine::IDENTITY);
        *total = total.then(map);
        *counts.entry(key).or_insert(0) += 1;
    }
    let mut best = Vec::from_iter(keys.iter().copied().zip(maps.iter().copied()));
    best.sort_by_key(|&(key, _)| Reverse(key));
    let best: (Vec<_>, Vec<_>) = best.into_iter().take(20).unzip();

    for seed in seeds(0..2) {
        let pairs =
            || random_cuts(seed, ITEMS).into_iter().map(|cut| (&keys[cut.clone()], &maps[cut]));
        let found = streaming::totals_by_key(Affine::operator()).fold(baseline(), pairs())?;
        assert_eq!(found, totals.clone().into_iter().unzip());
        let found = streaming::counts_by_key().fold(baseline(), chunks(&keys, seed))?;
        assert_eq!(found, counts.clone().into_iter().unzip());
        assert_eq!(streaming::top_pairs(top_k::greatest(20)).fold(baseline(), pairs())?, best);
        assert_eq!(
            streaming::top_keys::<i32>(top_k::greatest(20))
                .fold(baseline(), chunks(&keys, seed))?,
            best.0
        );
    }
    Ok(())
}
