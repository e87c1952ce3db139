use gexec::histogram::{Histogram, MAX_BINS};
use gexec::prelude::*;
use gexec_primitives::tuning::with_overrides;
use gexec_tests::*;

use crate::support::*;

fn count(bins: u32, numbers: impl IntoIterator<Item = u64>) -> Vec<u32> {
    let mut counts = vec![0; bins as usize];
    numbers.into_iter().filter(|&bin| bin < bins.into()).for_each(|bin| counts[bin as usize] += 1);
    counts
}

fn twin(bins: u32) -> impl Fn(&[u32]) -> Vec<u32> {
    move |data| count(bins, data.iter().map(|&bin| bin.into()))
}

#[test]
fn bins_match_the_cpu_and_outliers_are_ignored() {
    let data: Vec<u32> = random::<u32>(1, LARGE).iter().map(|x| x % 300).collect();
    on_both_paths(|region| {
        check(region, &histogram::by_index(256), &data, twin(256))?;
        with_overrides(&[("histogram_copies", 16)], || {
            check_large(region, &histogram::by_index(256), &data, twin(256))
        })
    });
}

#[test]
fn any_number_of_bins_works_on_random_and_equal_items() {
    on_both_paths(|region| {
        for bins in [1, 11, 3000, 100_000, MAX_BINS] {
            let mut data: Vec<u32> =
                random::<u32>(2, 400_000).iter().map(|x| x % (bins + 2)).collect();
            data[1000..300_000].fill(bins - 1);
            assert_same(
                &histogram::by_index(bins).apply(region.gpu(), &data)?,
                &twin(bins)(&data),
                bins,
            );
        }
        Ok(())
    });
}

#[test]
fn even_bins_of_integers_are_exact() {
    on_both_paths(|region| {
        let gpu = region.gpu();
        assert_eq!(
            histogram::even(7, 0..12_u32).apply(gpu, &[2, 6, 7, 2, 3, 0, 2, 2, 6, 999])?,
            [1, 5, 0, 2, 1, 0, 0]
        );
        let wide = histogram::even(100, -1_500_000_000..1_500_000_000)
            .apply(gpu, &[-1, 0, 1_499_999_999])?;
        assert_eq!(wide, count(100, [49, 50, 99]));
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..40 {
            let (bins, span) =
                (1 + (rng.u32(..1 << 16) >> rng.u32(..16)), rng.u32(..) >> rng.u32(..32));
            let first = rng.u32(..=u32::MAX - span);
            let (first, span, bins64) = (u64::from(first), u64::from(span) + 1, u64::from(bins));
            let edges = (0..300).map(|_| first + (rng.u64(..=bins64) * span).div_ceil(bins64));
            let data: Vec<u32> =
                edges.flat_map(|edge| [edge as u32, (edge as u32).wrapping_sub(1)]).collect();
            let within = data.iter().filter_map(|&x| u64::from(x).checked_sub(first));
            let found = histogram::even(bins, first as u32..=(first + span - 1) as u32)
                .apply(gpu, &data)?;
            assert_same(
                &found,
                &count(bins, within.map(|offset| offset * bins64 / span)),
                format_args!("{bins} over {span}"),
            );
        }
        assert_eq!(histogram::even(2, ..).apply(gpu, &[i32::MIN, -1, 0, i32::MAX, 5])?, [2, 3]);
        Ok(())
    });
}

#[test]
fn floats_have_stated_edges_outliers_and_nan() {
    let data =
        [f32::NEG_INFINITY, -0.1, -0.0, 0.0, 48.99, 49.0, 97.99, 98.0, 1e30, f32::NAN, -f32::NAN];
    on_both_paths(|region| {
        let gpu = region.gpu();
        assert_eq!(histogram::even(2, 0.0..98.0).apply(gpu, &data)?, [3, 2]);
        assert_eq!(histogram::even(2, 0.0..=98.0).apply(gpu, &data)?, [3, 3]);
        assert_eq!(Histogram::new(2).clamp_outliers().even(0.0..98.0).apply(gpu, &data)?, [5, 4]);
        assert_eq!(
            histogram::even(4, f32::MIN..=f32::MAX).apply(gpu, &[f32::MIN, -1e37, 1e37, 3e38])?,
            [1, 1, 1, 1]
        );
        assert_eq!(
            histogram::even(2, 1e-36..3e-36).apply(gpu, &[1.5e-36, 2.5e-36, 2.6e-36])?,
            [1, 2]
        );
        Ok(())
    });
}

#[test]
fn into_replaces_or_accumulates() {
    on_both_paths(|region| {
        let (input, counts) = (region.upload(&[0, 1, 1, 5])?, region.upload(&[7, 7, 7])?);
        run(
            region,
            Histogram::new(2).accumulate().clamp_outliers().by_index_into(),
            (input, counts),
        )?;
        assert_eq!(read(region, counts)?, [8, 10, 7]);
        run(region, histogram::by_index_into(2), (input, counts))?;
        assert_eq!(read(region, counts)?, [1, 2, 7]);
        assert_error(
            run(region, histogram::by_index_into(4), (input, counts)),
            &["at least 4", "has 3"],
        );
        Ok(())
    });
}

#[test]
#[expect(clippy::reversed_empty_ranges)]
fn senseless_bins_and_ranges_are_errors() {
    assert_error(histogram::by_index(0).apply(fast(), &[1]), &["0 bins"]);
    assert_error(histogram::by_index(MAX_BINS + 1).apply(fast(), &[1]), &["16777217 bins"]);
    assert_error(histogram::even(2, 5..5).apply(fast(), &[1]), &["empty"]);
    assert_error(histogram::even(2, 6..=5).apply(fast(), &[1]), &["empty"]);
    assert_error(histogram::even(2, 0.0..f32::NAN).apply(fast(), &[1.0]), &["finite"]);
    assert_error(histogram::even(2, 0.0..).apply(fast(), &[1.0]), &["finite"]);
}
