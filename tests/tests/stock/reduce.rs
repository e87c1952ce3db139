use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

#[test]
fn sums_match_the_cpu() {
    let twin = |data: &[u32]| vec![data.iter().copied().fold(0, u32::wrapping_add)];
    on_both_paths(|region| {
        check(region, &reduce::sum(), &random(1, LARGE), twin)?;
        check_large(region, &reduce::sum(), &random(2, 5_000_003), twin)
    });
}

#[test]
fn an_operator_need_not_commute() {
    let twin = |maps: &[Affine]| vec![maps.iter().copied().fold(Affine::IDENTITY, Affine::then)];
    on_both_paths(|region| {
        check(region, &reduce::by(Affine::operator()), &Affine::random(3, LARGE), twin)?;
        check_large(region, &reduce::by(Affine::operator()), &Affine::random(4, 2_000_000), twin)
    });
}

#[test]
fn min_and_max_know_signs_and_vectors() {
    on_both_paths(|region| {
        check_large(region, &reduce::min(), &random(5, LARGE), |data| {
            vec![data.iter().copied().fold(i32::MAX, i32::min)]
        })?;
        check_large(region, &reduce::max(), &random(6, LARGE), |data| {
            vec![data.iter().copied().fold(0, u64::max)]
        })?;
        let points: Vec<[f32; 2]> = bytemuck::pod_collect_to_vec(&random_floats(7, 2 * LARGE));
        let corner = |a: [f32; 2], b: &[f32; 2]| [a[0].min(b[0]), a[1].min(b[1])];
        check_large(region, &reduce::min(), &points, |points| {
            vec![points.iter().fold([f32::INFINITY; 2], corner)]
        })?;
        assert_eq!(reduce::max().apply(region.gpu(), &[f32::NAN, -2.0, f32::NAN, -3.0])?, [-2.0]);
        Ok(())
    });
}

#[test]
fn argmin_and_argmax_give_the_first_of_equals() {
    let data: Vec<u32> = random::<u32>(8, LARGE).iter().map(|x| x % 10_000).collect();
    let first_of = |data: &[u32], best: Option<&u32>| {
        vec![data.iter().position(|x| Some(x) == best).map_or(u32::MAX, |at| at as u32)]
    };
    on_both_paths(|region| {
        check_large(region, &reduce::argmin(), &data, |data| first_of(data, data.iter().min()))?;
        check_large(region, &reduce::argmax(), &data, |data| first_of(data, data.iter().max()))?;
        let gpu = region.gpu();
        assert_eq!(reduce::argmin().apply(gpu, &[u32::MAX, u32::MAX])?, [0]);
        assert_eq!(reduce::argmin().apply(gpu, &[f32::NAN, 0.0, -0.0, 1.0])?, [1]);
        assert_eq!(reduce::argmin().apply(gpu, &[-1.0, f32::NEG_INFINITY, -2.0])?, [1]);
        assert_eq!(reduce::argmin().apply(gpu, &[f32::NAN])?, [u32::MAX]);
        Ok(())
    });
}

#[test]
fn sums_of_floats_have_the_same_bits_in_every_run_and_capacity() {
    let data = random_floats(9, 1_500_000);
    on_both_paths(|region| {
        for len in [data.len(), 5000, 500] {
            let first = reduce::sum().apply(region.gpu(), &data[..len])?[0];
            assert!(
                (f64::from(first) - data[..len].iter().map(|&x| f64::from(x)).sum::<f64>()).abs()
                    < 0.01
            );
            let roomy = counted(region, &data[..len], LARGE)?;
            for _ in 0..3 {
                assert_eq!(
                    output(region, reduce::sum(), roomy)?[0].to_bits(),
                    first.to_bits(),
                    "{len} items"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn into_writes_the_first_item_only() {
    on_both_paths(|region| {
        let (input, total) = (region.upload(&[1_u32, 2, 3])?, region.upload(&[9, 9])?);
        run(region, reduce::by_into(Operator::sum()), (input, total))?;
        assert_eq!(read(region, total)?, [6, 9]);
        Ok(())
    });
}
