//! Minima and maxima of the floats that drivers disagree about: NaNs, subnormals and zeros.

use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

const TINY: f32 = 4e-45;

/// Seeded NaNs of both signs, zeros, and subnormals that grow, so that the extremes keep changing.
fn awkward_floats(seed: u64) -> Vec<f32> {
    let float = |(at, word): (u32, u32)| {
        let magnitude = match word % 4 {
            0 => 0x7f80_0001 + (word >> 10),
            1 => 0,
            _ => (word >> 8) % (at + 1),
        };
        f32::from_bits(word & 0x8000_0000 | magnitude)
    };
    (0..).zip(random_words(seed, LARGE)).map(float).collect()
}

fn lesser(a: f32, b: f32) -> f32 {
    if !b.is_nan() && b.total_cmp(&a).is_lt() { b } else { a }
}

fn greater(a: f32, b: f32) -> f32 {
    if !b.is_nan() && b.total_cmp(&a).is_gt() { b } else { a }
}

fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|float| float.to_bits()).collect()
}

#[test]
fn a_nan_loses_and_a_subnormal_counts() {
    on_both_paths(|region| {
        let gpu = region.gpu();
        let data = [9.0, 8.0, 7.0, 6.0, f32::NAN, 1.0, 2.0, 3.0, 5.0, 5.0];
        let least = scan::by(Operator::min()).inclusive().apply(gpu, &data)?;
        assert_eq!(least, [9.0, 8.0, 7.0, 6.0, 6.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        let cases: [(&[f32], f32, f32); 4] = [
            (&[0.0, TINY, -TINY, 0.0], -TINY, TINY),
            (&[0.0, -0.0, 0.0], -0.0, 0.0),
            (&[-f32::NAN, f32::NAN], f32::INFINITY, f32::NEG_INFINITY),
            (&[f32::INFINITY, -f32::NAN, f32::NEG_INFINITY], f32::NEG_INFINITY, f32::INFINITY),
        ];
        for (data, least, greatest) in cases {
            assert_eq!(bits(&reduce::min().apply(gpu, data)?), bits(&[least]), "{data:?}");
            assert_eq!(bits(&reduce::max().apply(gpu, data)?), bits(&[greatest]), "{data:?}");
        }
        assert_eq!(reduce::argmin().apply(gpu, &[0.0, TINY, -TINY, 0.0])?, [2]);
        Ok(())
    });
}

#[test]
fn running_extremes_match_the_cpu_to_the_bit() {
    let data = awkward_floats(1);
    let as_bits = |operator| scan::by(operator).inclusive().map(GBuffer::<f32>::cast::<u32>);
    on_both_paths(|region| {
        check_large(region, &as_bits(Operator::min()), &data, |data| {
            bits(&running(data, f32::INFINITY, lesser))
        })?;
        check_large(region, &as_bits(Operator::max()), &data, |data| {
            bits(&running(data, f32::NEG_INFINITY, greater))
        })
    });
}

#[test]
fn extremes_of_vectors_and_segments_match_the_cpu_to_the_bit() {
    let data = awkward_floats(2);
    let (points, _) = data.as_chunks::<4>();
    let corner =
        [0, 1, 2, 3].map(|axis| points.iter().map(|p| p[axis]).fold(f32::INFINITY, lesser));
    let heads = Vec::from_iter((0..data.len()).map(|at| u32::from(at % 3 == 0)));
    let of_segments = data.chunks(3).map(|s| s.iter().copied().fold(f32::NEG_INFINITY, greater));
    let of_segments = bits(&Vec::from_iter(of_segments));
    on_both_paths(|region| {
        let gpu = region.gpu();
        assert_eq!(bits(&reduce::min().apply(gpu, points)?[0]), bits(&corner));
        let found = segmented::by(Operator::max()).reduce().apply(gpu, (&data, &heads))?;
        assert_same(&bits(&found), &of_segments, "segments");
        Ok(())
    });
}

#[test]
fn a_kernel_with_a_float_maximum_can_have_a_field_called_max() {
    #[derive(Clone, Copy, GLayout)]
    struct Peak {
        data: GBuffer<f32>,
        max: GBuffer<f32>,
    }
    let program = GProgram::<(), Peak>::builder("peak").over(|_, l| l.data);
    let program = program.collectives(&Operator::<f32>::max(), 4).kernel(
        "@compute @workgroup_size(WORKGROUP_THREADS) fn main(ids: workgroup_ids) {
            let thread = join_workgroup(ids);
            let peak = workgroup_reduce(data[thread]);
            if thread == 0u { max[0] = peak; }
        }",
    );
    let program = program.unwrap();
    on_both_paths(|region| {
        let data = region.upload(&[-TINY, f32::NAN, TINY, 0.0])?;
        let layout = Peak { data, max: region.buffer(1)? };
        run(region, &program, layout)?;
        assert_eq!(bits(&read(region, layout.max)?), bits(&[TINY]));
        Ok(())
    });
}

#[test]
fn a_subnormal_can_be_outside_the_range_of_a_histogram() {
    on_both_paths(|region| {
        let data = [-TINY, -0.0, 0.0, TINY, f32::NAN];
        assert_eq!(histogram::even(1, 0.0..1.0).apply(region.gpu(), &data)?, [3]);
        assert_eq!(histogram::even(1, -1.0..0.0).apply(region.gpu(), &data)?, [1]);
        Ok(())
    });
}
