//! What the manual says of floats whose operations are grouped differently than on a CPU.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

#[test]
fn a_running_maximum_of_the_sums_is_a_cdf_that_never_falls() {
    let sparse = |(at, weight): (usize, f32)| if at % 3 == 0 { weight.abs() } else { 0.0 };
    let weights = Vec::from_iter(random_floats(8, 1000).into_iter().enumerate().map(sparse));
    let exact =
        running(&Vec::from_iter(weights.iter().map(|&it| f64::from(it))), 0.0, |a, b| a + b);
    let by_maximum = GExecution::build(|graph, _, weights: GBuffer<f32>| {
        let sums = graph.add(scan::inclusive(), weights)?;
        graph.add(scan::by(Operator::max()).inclusive(), sums)
    });
    let by_integers = GExecution::build(|graph, _, weights: GBuffer<f32>| {
        let units = graph.map::<u64>(weights, "u64_from(u32(x * 16777216.0))")?;
        graph.add(scan::inclusive(), units)
    });
    let units = Vec::from_iter(weights.iter().map(|weight| (weight * 16_777_216.0) as u64));
    on_both_paths(|region| {
        let input = region.upload(&weights)?;
        let cdf = output(region, &by_maximum, input)?;
        assert!(cdf.is_sorted());
        assert!(
            cdf.iter().zip(&exact).all(|(&found, exact)| (f64::from(found) - exact).abs() < 1e-3)
        );
        assert_same(
            &output(region, &by_integers, input)?,
            &running(&units, 0, |a, b| a + b),
            "units",
        );
        Ok(())
    });
}

#[test]
fn the_minimum_of_nans_alone_is_infinity() -> Result<()> {
    assert_eq!(reduce::min().apply(baseline(), &[f32::NAN; 3])?, [f32::INFINITY]);
    Ok(())
}

#[test]
fn a_product_from_zero_can_be_nan_unless_the_operator_keeps_zeros() {
    let mut factors = vec![1e30_f32; 1000];
    factors[0] = 0.0;
    let product = |expression| scan::by(Operator::new(expression, 1.0_f32)).inclusive();
    on_both_paths(|region| {
        let input = region.upload(&factors)?;
        let plain = output(region, product("a * b"), input)?;
        assert!(plain.iter().all(|it| *it == 0.0 || it.is_nan()), "{plain:?}");
        let guarded = output(region, product("select(a * b, 0.0, a == 0.0 || b == 0.0)"), input)?;
        assert_same(&guarded, &[0.0; 1000], "guarded");
        Ok(())
    });
}
