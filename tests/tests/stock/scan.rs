use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

#[test]
fn inclusive_sums_match_the_cpu() {
    let data = random::<u32>(1, LARGE);
    also_with_stalls(|region| {
        check(region, &scan::inclusive(), &data, |data| running(data, 0, u32::wrapping_add))
    });
}

#[test]
fn the_exclusive_scan_of_ones_counts_up_at_every_tile_edge() {
    on_both_paths(|region| {
        check(region, &scan::exclusive(), &[1_u32; LARGE], |ones| (0..ones.len() as u32).collect())
    });
}

#[test]
fn a_scan_of_millions_looks_back_past_its_window() {
    let data = random::<u32>(2, 3_000_001);
    also_with_stalls(|region| {
        check_large(region, &scan::inclusive(), &data, |data| running(data, 0, u32::wrapping_add))
    });
}

#[test]
fn an_operator_need_not_commute() {
    let last_non_zero = scan::by(Operator::new("select(a, b, b != 0u)", 0_u32)).inclusive();
    let (maps, composed) = (Affine::random(3, LARGE), scan::by(Affine::operator()).inclusive());
    also_with_stalls(|region| {
        let found = last_non_zero.apply(region.gpu(), &[5, 0, 7, 0].repeat(5000))?;
        assert_same(&found, &[5, 5, 7, 7].repeat(5000), "last non-zero");
        check_large(region, &composed, &maps, |maps| running(maps, Affine::IDENTITY, Affine::then))
    });
}

#[test]
fn the_helpers_of_an_operator_can_have_the_names_of_the_kernel_or_of_built_ins() {
    let helpers = "const ROWS = 2u;
        struct Pair { ROWS: u32, reports: u32 }
        fn min(pair: Pair) -> u32 { return pair.ROWS + pair.reports; }
        fn item_count(a: u32) -> u32 { return a * ROWS - a; }
        fn reports(a: u32, b: u32) -> u32 { return min(Pair(item_count(a), b)); }";
    let sum = Operator::new("reports(a, b)", 0_u32).helpers(helpers);
    let data = random::<u32>(12, LARGE);
    let sums = running(&data, 0, u32::wrapping_add);
    on_both_paths(|region| {
        let (gpu, heads) = (region.gpu(), vec![0; LARGE]);
        assert_same(&scan::by(sum.clone()).inclusive().apply(gpu, &data)?, &sums, "scan");
        let totals = segmented::by(sum.clone()).reduce().apply(gpu, (&data, &heads))?;
        assert_eq!(totals, [sums[LARGE - 1]]);
        assert_eq!(reduce::by(sum.clone()).apply(gpu, &data)?, totals);
        Ok(())
    });
    let twice = sum.helpers("fn reports() {}");
    assert_error(
        scan::by(twice).inclusive().apply(fast(), &data),
        &["`reports`", "fn reports() {}"],
    );
}

/// Sums items of `WORDS` words, each word on its own.
fn check_sum_of_words<const WORDS: usize>(region: &mut GBufferRegion) -> gexec::Result<()> {
    let sums = Vec::from_iter((0..WORDS).map(|k| format!("a[{k}] + b[{k}]"))).join(", ");
    let item = if WORDS <= 4 { format!("vec{WORDS}u") } else { "array".to_owned() };
    let sum = scan::by(Operator::new(&format!("{item}({sums})"), [0_u32; WORDS])).inclusive();
    check_large(region, &sum, &random(11, LARGE), |data| running(data, [0; WORDS], add_arrays))
}

#[test]
fn stalled_tiles_are_made_up_for_with_items_of_any_width() {
    with_stalls(|region| {
        check_sum_of_words::<4>(region)?;
        check_sum_of_words::<5>(region)?;
        check_sum_of_words::<9>(region)?;
        // The widest that a GPU scans in tiles.
        check_sum_of_words::<32>(region)
    });
}

#[test]
fn every_number_has_its_sum_min_and_max() {
    on_both_paths(|region| {
        check_large(region, &scan::inclusive(), &random(4, LARGE), |data| {
            running(data, 0, u64::wrapping_add)
        })?;
        let add = |a: [i32; 4], b: [i32; 4]| [0, 1, 2, 3].map(|k| a[k].wrapping_add(b[k]));
        check_large(region, &scan::inclusive(), &random(5, LARGE), |data| {
            running(data, [0; 4], add)
        })?;
        let least = scan::by(Operator::min()).inclusive();
        check_large(region, &least, &random(6, LARGE), |data| running(data, i64::MAX, i64::min))?;
        let greatest = scan::by(Operator::max()).exclusive();
        check_large(region, &greatest, &random_floats(7, LARGE), |data| {
            let before =
                [f32::NEG_INFINITY].into_iter().chain(running(data, f32::NEG_INFINITY, f32::max));
            before.take(data.len()).collect()
        })
    });
}

#[test]
fn sums_of_floats_are_exact_where_they_can_be() {
    let whole: Vec<f32> = random_floats(8, LARGE).iter().map(|x| (x * 100.0).round()).collect();
    let twin = |data: &[f32]| running(data, 0.0, |a, b| a + b);
    on_both_paths(|region| {
        check(region, &scan::inclusive(), &whole, twin)?;
        check_large(region, &scan::by(Operator::sum().unreproducible()).inclusive(), &whole, twin)
    });
}

#[test]
fn sums_of_floats_have_the_same_bits_in_every_run_and_capacity() {
    let data = random_floats(9, 1_500_000);
    let close = running(&data.iter().map(|&x| f64::from(x)).collect::<Vec<_>>(), 0.0, |a, b| a + b);
    on_both_paths(|region| {
        for len in [data.len(), 3000, 500] {
            let first = scan::inclusive().apply(region.gpu(), &data[..len])?;
            assert!(
                first
                    .iter()
                    .zip(&close)
                    .all(|(&found, close)| (f64::from(found) - close).abs() < 0.01)
            );
            let roomy = counted(region, &data[..len], LARGE)?;
            let mut plan = scan::inclusive().compile(region, &(), roomy)?;
            for _ in 0..3 {
                plan.run(region)?;
                assert_same(
                    &read(region, plan.output().cast::<u32>())?,
                    bytemuck::cast_slice(&first),
                    len,
                );
            }
        }
        Ok(())
    });
}

#[test]
fn running_argmin_keeps_the_first_of_equals() {
    let data: Vec<i32> = random::<i32>(10, LARGE)
        .iter()
        .enumerate()
        .map(|(at, x)| x % 50 - at as i32 / 100)
        .collect();
    on_both_paths(|region| {
        assert_eq!(
            scan::argmax().apply(region.gpu(), &[1.0, f32::NAN, 3.0, 3.0, 4.0])?,
            [0, 0, 2, 2, 4]
        );
        check_large(region, &scan::argmin(), &data, |data| {
            let indices: Vec<u32> = (0..data.len() as u32).collect();
            running(&indices, 0, |a, b| if data[b as usize] < data[a as usize] { b } else { a })
        })
    });
}

#[test]
fn a_large_struct_is_scanned_within_default_limits() {
    let count = Operator::new("count(a, b)", [0_u32; 20]).helpers(
        "fn count(a: array<u32, 20>, b: array<u32, 20>) -> array<u32, 20> {
            var sum = a;
            sum[0] += b[0];
            sum[19] += b[19];
            return sum;
        }",
    );
    let item =
        |first: u32| std::array::from_fn(|k| first * [1, 2][k / 19] * u32::from(k % 19 == 0));
    let found = scan::by(count).inclusive().apply(baseline(), &vec![item(1); 5000]).unwrap();
    assert_same(&found, &Vec::from_iter((1..=5000).map(item)), "20 words");
}

#[test]
fn into_fits_its_output() {
    on_both_paths(|region| {
        let (input, longer, short) =
            (region.upload(&[1_u32, 2, 3])?, region.upload(&[9; 5])?, region.buffer(2)?);
        assert_eq!(output(region, scan::inclusive_into(), (input, longer))?, [1, 3, 6]);
        assert_eq!(read(region, longer)?, [1, 3, 6, 9, 9]);
        let roomy = region.counted(10)?;
        run(region, scan::exclusive_into(), (input, roomy))?;
        assert_eq!(read(region, roomy)?, [0, 1, 3]);
        assert_error(
            run(region, scan::inclusive_into(), (input, short)),
            &["scan", "at least 3", "has 2"],
        );
        assert_error(run(region, scan::inclusive_into(), (input, input)), &["`input`", "`output`"]);
        Ok(())
    });
}

#[test]
fn scratch_is_under_one_percent() {
    on_both_paths(|region| {
        let input = region.buffer::<u32>(4_000_000)?;
        let integers = scan::inclusive().compile(region, &(), input)?.stats();
        let floats = scan::inclusive::<f32>().compile(region, &(), input.cast())?.stats();
        assert!(
            integers.scratch_bytes.max(floats.scratch_bytes) < 160_000,
            "{integers:?} {floats:?}"
        );
        Ok(())
    });
}

#[test]
fn a_broken_operator_is_shown_in_the_error() {
    let broken = scan::by(Operator::new("a + c", 0_u32)).inclusive();
    assert_error(broken.apply(fast(), &[1]), &["`c`", "| a + c"]);
}
