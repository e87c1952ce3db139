//! The library's functions for 64-bit integers, against Rust's.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

type Twin = fn(u64, u64) -> u64;

const UNSIGNED: [(&str, Twin); 14] = [
    ("u64_from(x.x)", |a, _| a as u32 as u64),
    ("u64_product(x.x, y.x)", |a, b| a as u32 as u64 * (b as u32 as u64)),
    ("u64_add(x, y)", u64::wrapping_add),
    ("u64_sub(x, y)", u64::wrapping_sub),
    ("u64_mul(x, y)", u64::wrapping_mul),
    ("u64_div(x, y)", |a, b| a.checked_div(b).unwrap_or(a)),
    ("u64_rem(x, y)", |a, b| a.checked_rem(b).unwrap_or(0)),
    ("vec2(u32(u64_less(x, y)), 0u)", |a, b| (a < b).into()),
    ("vec2(u32(u64_equal(x, y)), 0u)", |a, b| (a == b).into()),
    ("u64_min(x, y)", u64::min),
    ("u64_max(x, y)", u64::max),
    ("u64_shl(x, y.x)", |a, b| a.wrapping_shl(b as u32)),
    ("u64_shr(x, y.x)", |a, b| a.wrapping_shr(b as u32)),
    ("vec2(bitcast<u32>(u64_to_f32(x)), 0u)", |a, _| (a as f32).to_bits().into()),
];

const SIGNED: [(&str, fn(i64, i64) -> i64); 16] = [
    ("i64_from(i32(x.x))", |a, _| a as i32 as i64),
    ("i64_product(i32(x.x), i32(y.x))", |a, b| a as i32 as i64 * (b as i32 as i64)),
    ("i64_add(x, y)", i64::wrapping_add),
    ("i64_sub(x, y)", i64::wrapping_sub),
    ("i64_mul(x, y)", i64::wrapping_mul),
    ("i64_div(x, y)", |a, b| a.checked_div(b).unwrap_or(a)),
    ("i64_rem(x, y)", |a, b| a.checked_rem(b).unwrap_or(0)),
    ("vec2(u32(i64_less(x, y)), 0u)", |a, b| (a < b).into()),
    ("vec2(u32(i64_equal(x, y)), 0u)", |a, b| (a == b).into()),
    ("i64_min(x, y)", i64::min),
    ("i64_max(x, y)", i64::max),
    ("i64_shl(x, y.x)", |a, b| a.wrapping_shl(b as u32)),
    ("i64_shr(x, y.x)", |a, b| a.wrapping_shr(b as u32)),
    ("vec2(bitcast<u32>(i64_to_f32(x)), 0u)", |a, _| (a as f32).to_bits().into()),
    ("i64_neg(x)", |a, _| a.wrapping_neg()),
    ("i64_abs(x)", |a, _| a.wrapping_abs()),
];

/// All pairs of numbers near powers of two, seeded pairs of every magnitude, and pairs whose quotient
/// is whole or just short of it.
fn operands() -> (Vec<u64>, Vec<u64>) {
    let powers = [0, 1, 15, 16, 24, 31, 32, 33, 47, 48, 62, 63].map(|bits| 1_u64 << bits);
    let near = powers.into_iter().flat_map(|it| [it - 1, it, it + 1, it + (it >> 24) + 1]);
    let edges: Vec<u64> = near.flat_map(|it| [it, it.wrapping_neg()]).collect();
    let mut pairs: Vec<_> =
        edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))).collect();
    let mut rng = fastrand::Rng::with_seed(64);
    let mut number = || rng.u64(..) >> rng.u32(..64);
    for _ in 0..10_000 {
        let (a, b) = (number(), number().max(1));
        let multiple = a / b * b;
        pairs.extend([(a, b), (!a, b), (a, !b), (multiple, b), (multiple.wrapping_sub(1), b)]);
    }
    pairs.into_iter().unzip()
}

/// Computes all `calls` in one map, and compares the result of each with `twin` of its index.
fn check<const N: usize>(calls: [&str; N], twin: impl Fn(usize, u64, u64) -> u64) {
    let (first, second) = operands();
    let expression = format!("array({})", calls.join(", "));
    let all = GExecution::build(move |graph, _, [x, y]: [GBuffer<u64>; 2]| {
        graph.map2::<[u64; N]>(x, y, expression.as_str())
    });
    on_both_paths(|region| {
        let layout = [region.upload(&first)?, region.upload(&second)?];
        for ((found, &a), &b) in output(region, &all, layout)?.iter().zip(&first).zip(&second) {
            for (index, call) in calls.iter().enumerate() {
                assert_eq!(found[index], twin(index, a, b), "{call} of {a:#x} and {b:#x}");
            }
        }
        Ok(())
    });
}

#[test]
fn unsigned_functions_equal_rusts() {
    check(UNSIGNED.map(|(call, _)| call), |index, a, b| UNSIGNED[index].1(a, b));
}

#[test]
fn signed_functions_equal_rusts() {
    check(SIGNED.map(|(call, _)| call), |index, a, b| SIGNED[index].1(a as i64, b as i64) as u64);
}

#[test]
fn a_product_carries_and_a_difference_borrows() -> Result<()> {
    let body = "data[i] = u64_mul(data[i], u64_from(100u));";
    let scale = GProgram::<(), GBuffer<u64>>::each("scale", |data| *data, body)?;
    let subtract = GExecution::build(|graph, _, (x, y): (GBuffer<i64>, GBuffer<i64>)| {
        graph.map2::<i64>(x, y, "i64_sub(x, y)")
    });
    for gpu in [fast(), baseline()] {
        assert_eq!(scale.apply(gpu, &[50_000_000])?, [5_000_000_000]);
        assert_eq!(subtract.apply(gpu, (&[5], &[7]))?, [-2]);
    }
    Ok(())
}
