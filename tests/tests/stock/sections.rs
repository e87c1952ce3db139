//! The stock programs on buffers that are too large for one binding. `GEXEC_TEST_DEVICE=narrow` puts the
//! other tests of those programs through such a device too.

use std::cmp::Reverse;

use gexec::histogram::Histogram;
use gexec::prelude::*;
use gexec_primitives::tuning::with_overrides;
use gexec_tests::*;

use crate::support::*;

const LEN: usize = 9001;

fn sum(items: &[u32]) -> u32 {
    items.iter().copied().fold(0, u32::wrapping_add)
}

fn kept(items: &[u32]) -> Vec<u32> {
    items.iter().copied().filter(|x| x % 3 != 0).collect()
}

#[test]
fn a_scan_goes_on_from_section_to_section() {
    let twin = |data: &[u32]| running(data, 0, u32::wrapping_add);
    on_narrow_paths(|region| {
        with_overrides(&[("stall_period", 2), ("chain_polls", 2)], || {
            check(region, &scan::inclusive(), &random(1, LEN), twin)
        })?;
        // The totals of this one's tiles are split too.
        check_large(region, &scan::inclusive(), &random(2, 2_200_000), twin)?;
        let maps = scan::by(Affine::operator()).inclusive();
        check_large(region, &maps, &Affine::random(3, LEN), |maps| {
            running(maps, Affine::IDENTITY, Affine::then)
        })?;
        let steps = Vec::from_iter(random::<u32>(4, LEN).iter().map(|x| (x % 5) as f32));
        check_large(region, &scan::inclusive(), &steps, |steps| running(steps, 0.0, |a, b| a + b))?;
        let rows = scan::by(sum_of_arrays::<20>()).inclusive();
        check_large(region, &rows, &random(5, 5000), |rows| running(rows, [0; 20], add_arrays))
    });
}

#[test]
fn reductions_take_all_sections_in_order() {
    on_narrow_paths(|region| {
        check(region, &reduce::sum(), &random(1, LEN), |data| vec![sum(data)])?;
        check_large(region, &reduce::by(Affine::operator()), &Affine::random(2, LEN), |maps| {
            vec![maps.iter().copied().fold(Affine::IDENTITY, Affine::then)]
        })?;
        check_large(region, &reduce::sum::<[u32; 20]>(), &random(3, 5000), |rows| {
            vec![rows.iter().copied().fold([0; 20], add_arrays)]
        })?;
        check_large(region, &reduce::argmax(), &random::<u32>(4, LEN), |data| {
            vec![(0..data.len() as u32).min_by_key(|&at| Reverse(data[at as usize])).unwrap_or(!0)]
        })
    });
}

#[test]
fn histograms_add_up_their_sections() {
    let bins = Vec::from_iter(random::<u32>(1, LEN).iter().map(|x| x % 12));
    let counts = |bins: &[u32]| {
        Vec::from_iter((0..10).map(|bin| bins.iter().filter(|&&x| x == bin).count() as u32))
    };
    let weighted = Histogram::new(10).weighted().by_index::<u32>().contramap(|&bins| (bins, bins));
    on_narrow_paths(|region| {
        check(region, &histogram::by_index(10), &bins, counts)?;
        check(region, &weighted, &bins, |bins| {
            Vec::from_iter(counts(bins).into_iter().zip(0..).map(|(count, bin)| count * bin))
        })
    });
}

#[test]
fn a_compaction_packs_its_sections_together() {
    on_narrow_paths(|region| {
        let program = compact("x % 3u != 0u");
        with_overrides(&[("stall_period", 2), ("chain_polls", 2)], || {
            check(region, &program, &random(1, LEN), kept)?;
            check_large(region, &program, &[1; LEN], kept)?;
            check_large(region, &program, &[0; LEN], kept)
        })?;
        check_large(region, &compact("x[4] < x[0]"), &random::<[u32; 8]>(2, 4100), |rows| {
            rows.iter().copied().filter(|x| x[4] < x[0]).collect()
        })?;
        let data = random(3, LARGE);
        check_large(region, &program.then(reduce::sum()), &data[..LEN], |data| {
            vec![sum(&kept(data))]
        })?;
        // The ranks of this one are split too.
        let (input, output) = (region.upload(&data)?, region.counted(1000)?);
        run(region, compact::indices_into("x % 100u == 0u"), (input, output))?;
        let indices = (0..LARGE as u32).filter(|&at| data[at as usize].is_multiple_of(100));
        assert_same(&read(region, output)?, &Vec::from_iter(indices), "indices");
        Ok(())
    });
}

#[test]
fn a_compaction_overflows_a_large_output_and_grows_it() {
    let data = random::<u32>(1, LEN);
    on_narrow_paths(|region| {
        for capacity in [10, 3000] {
            let (input, output) = (region.upload(&data)?, region.counted(capacity)?);
            let (mut plan, report) = run(region, compact_into("x % 3u != 0u"), (input, output))?;
            assert_eq!(report.overflows()[0].needed, kept(&data).len());
            assert_same(&region.read_truncated(output)?.wait()?, &kept(&data)[..capacity], "cut");
            plan.grow(region, &report)?;
            plan.run(region)?;
            assert_same(&read(region, output)?, &kept(&data), "grown");
        }
        Ok(())
    });
}

#[test]
fn top_k_picks_keys_and_values_from_all_sections() {
    let keys = Vec::from_iter(random::<u32>(1, LEN).iter().map(|x| x % 500));
    let best = GExecution::build(|graph, _, keys: GBuffer<u32>| {
        let values = graph.map::<[u32; 2]>(keys, "vec2(x, i)")?;
        Ok(graph.add(top_k::greatest(40).pairs(), (keys, values))?.1)
    });
    on_narrow_paths(|region| {
        check(region, &best, &keys, |keys| {
            let mut pairs = Vec::from_iter(keys.iter().zip(0..).map(|(&key, at)| [key, at]));
            pairs.sort_by_key(|pair| Reverse(pair[0]));
            pairs.into_iter().take(40).collect()
        })
    });
}

#[test]
fn the_first_items_are_taken_from_any_number_of_sections() {
    on_narrow_paths(|region| {
        [10, 5000].into_iter().try_for_each(|len| {
            check(region, &take(len), &random::<u32>(1, LEN), |data| {
                data[..len.min(data.len())].to_vec()
            })
        })
    });
}

#[test]
fn a_small_input_takes_the_start_of_large_flags_and_outputs() {
    on_narrow_paths(|region| {
        let (items, flags) = (region.upload(&[5_u32, 6, 7])?, region.upload(&[1; LEN])?);
        assert_eq!(output(region, compact::flagged(), (items, flags))?, [5, 6, 7]);
        for large in [region.buffer(LEN)?, region.counted(LEN)?] {
            assert_eq!(output(region, scan::inclusive_into(), (items, large))?, [5, 11, 18]);
            assert_eq!(output(region, reduce::sum_into(), (items, large))?, [18]);
            assert_eq!(
                output(region, histogram::by_index_into(6), (items, large))?,
                [0, 0, 0, 0, 0, 1]
            );
            let counts = group::by_index(6).counts_into();
            assert_eq!(output(region, counts, (items, large))?, [0, 0, 0, 0, 0, 1]);
            let weighted = Histogram::new(6).weighted().by_index_into();
            assert_eq!(output(region, weighted, ((items, items), large))?, [0, 0, 0, 0, 0, 5]);
            assert_eq!(output(region, top_k::greatest(2).keys_into(), (items, large))?, [7, 6]);
        }
        let large = region.counted(LEN)?;
        assert_eq!(output(region, compact_into("x > 5u"), (items, large))?, [6, 7]);
        Ok(())
    });
}
