//! Sums, minima and maxima of `f64`.

use gexec::prelude::*;
use gexec::wgpu::Features;
use gexec::{Result, WgslType};
use gexec_tests::*;

use crate::support::*;

/// Whole numbers whose sums are exact in `f64`, and not in `f32`.
fn whole_numbers(len: usize) -> Vec<f64> {
    random::<i32>(5, len).into_iter().map(f64::from).collect()
}

#[test]
fn sums_need_only_their_feature() -> Result<()> {
    assert_error(reduce::sum().apply(baseline(), &[1.0_f64]), &["`wgpu::Features::SHADER_F64`"]);
    let needed = Features::SHADER_F64;
    if !fast().features().contains(needed) {
        return Ok(());
    }
    let sparse = Gpu::request_with(|device| device.required_features = needed).block_on()?;
    let data = whole_numbers(300);
    assert_eq!(reduce::sum().apply(&sparse, &data)?, [data.iter().sum::<f64>()]);
    let sums = scan::inclusive().apply(fast(), &data)?;
    assert_same(&sums, &running(&data, 0.0, |a, b| a + b), "scan");
    let rows = segmented::sum().reduce_by_offsets().apply(fast(), (&data[..9], &[0, 2, 2, 9]))?;
    assert_eq!(rows, [data[0] + data[1], 0.0, data[2..9].iter().sum()]);
    Ok(())
}

#[test]
fn any_type_with_an_f64_counts_as_floats_and_equals_its_words() {
    #[gexec::element]
    struct Weighted {
        id: u64,
        weights: [f64; 2],
    }
    assert!(WgslType::of::<Weighted>().has_floats());
    assert!(!WgslType::of::<[i64; 2]>().has_floats());
    assert_eq!(WgslType::of::<f64>(), WgslType::of::<[u32; 2]>());
}

#[test]
fn extremes_go_by_bits_on_every_device() {
    let least_nan = f64::from_bits(f64::INFINITY.to_bits() + 1);
    let magnitudes = [0.0, f64::from_bits(1), 1.0, 1.0 + f64::EPSILON, f64::MAX, f64::INFINITY];
    let magnitudes = magnitudes.into_iter().chain([least_nan, f64::from_bits(u64::MAX >> 1)]);
    let mut numbers: Vec<f64> = magnitudes.flat_map(|it| [it, -it]).collect();
    numbers.extend(random::<f64>(6, 16));
    let pairs = Vec::from_iter(numbers.iter().flat_map(|&a| numbers.iter().map(move |&b| [a, b])));
    let numbers_of =
        |pair: &[f64; 2]| pair.iter().copied().filter(|it| !it.is_nan()).collect::<Vec<_>>();
    let least = |pair| numbers_of(pair).into_iter().min_by(f64::total_cmp).unwrap_or(f64::INFINITY);
    let greatest =
        |pair| numbers_of(pair).into_iter().max_by(f64::total_cmp).unwrap_or(f64::NEG_INFINITY);
    let cases = [
        (Operator::<f64>::min(), Vec::from_iter(pairs.iter().map(least).map(f64::to_bits))),
        (Operator::max(), Vec::from_iter(pairs.iter().map(greatest).map(f64::to_bits))),
    ];
    // The kernel's own `u64_less` must not reach the operator.
    let kernel = "fn u64_less() {}
        @compute @workgroup_size(WORKGROUP_THREADS) fn main(ids: workgroup_ids) {
            let i = workgroup_index * WORKGROUP_THREADS + join_workgroup(ids);
            data[i][0] = op_combine(op_identity(), op_combine(data[i][0], data[i][1]));
        }";
    on_both_paths(|region| {
        for (operator, expected) in &cases {
            let builder = GProgram::<(), GBuffer<[f64; 2]>>::builder("choose").over(|_, it| *it);
            let found =
                builder.collectives(operator, 64).kernel(kernel)?.apply(region.gpu(), &pairs)?;
            assert_same(&Vec::from_iter(found.iter().map(|it| it[0].to_bits())), expected, "pairs");
        }
        Ok(())
    });
}
