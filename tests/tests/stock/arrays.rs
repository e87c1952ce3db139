//! Ready-made sums, minima and maxima of arrays.

use std::fmt::Debug;

use gexec::prelude::*;
use gexec::{Number, Result};
use gexec_tests::*;

use crate::support::*;

/// Combines two items of `T` made from `scalars`, and compares each element with `combine` of theirs.
/// One call of the operator compiles much faster than a reduction.
fn check_elements<T: Number, S: GStruct + PartialEq + Debug>(
    operator: Operator<T>,
    scalars: &[S],
    combine: fn(S, S) -> S,
) -> Result<()> {
    let program = GProgram::<(), GBuffer<T>>::builder("combine").over(|_, _| 1);
    let program = program.collectives(&operator, 1).kernel(
        "@compute @workgroup_size(1) fn main() { data[0] = op_combine(data[0], data[1]); }",
    )?;
    let width = size_of::<T>() / size_of::<S>();
    let items: Vec<T> = bytemuck::pod_collect_to_vec(&scalars[..2 * width]);
    let found: Vec<S> = bytemuck::pod_collect_to_vec(&program.apply(baseline(), &items)?[..1]);
    let expected = Vec::from_iter((0..width).map(|k| combine(scalars[k], scalars[width + k])));
    assert_same(&found, &expected, std::any::type_name::<T>());
    Ok(())
}

/// Floats whose sums are exact in any order.
fn whole_floats(len: usize) -> Vec<f32> {
    random::<i32>(3, len).into_iter().map(|word| (word >> 24) as f32).collect()
}

#[test]
fn arrays_of_any_numbers_combine_element_by_element() -> Result<()> {
    let (floats, signed) = (whole_floats(40), random::<i64>(4, 40));
    check_elements::<[[f32; 4]; 4], _>(Operator::max(), &floats, f32::max)?;
    check_elements::<[[f32; 5]; 2], _>(Operator::min(), &floats, f32::min)?;
    check_elements::<[i64; 6], _>(Operator::sum(), &signed, i64::wrapping_add)?;
    check_elements::<[[i64; 2]; 9], _>(Operator::min(), &signed, i64::min)?;
    check_elements::<[u32; 1], _>(Operator::sum(), &random(5, 2), u32::wrapping_add)
}

#[test]
fn rows_are_summed() {
    let rows = random::<[u32; 5]>(6, 300);
    on_both_paths(|region| {
        let total = rows.iter().copied().fold([0; 5], add_arrays);
        assert_eq!(reduce::sum().apply(region.gpu(), &rows)?, [total]);
        Ok(())
    });
}

#[test]
fn long_arrays_are_reduced_a_column_at_a_time() {
    let words = random::<u32>(7, 700 * 768);
    let floats = Vec::from_iter(words.iter().map(|word| (word % 64) as f32 - 30.0));
    let (rows, wide_rows) = (floats.as_chunks::<768>().0, random::<[i64; 20]>(8, 700));
    let keys = Vec::from_iter((0..700_u32).map(|row| row.max(1).ilog2()));
    let sum = |rows: &[[f32; 768]]| std::array::from_fn(|at| rows.iter().map(|row| row[at]).sum());
    let least = |rows: &[[i64; 20]]| {
        std::array::from_fn(|at| rows.iter().map(|row| row[at]).min().unwrap_or(i64::MAX))
    };
    on_both_paths(|region| {
        let gpu = region.gpu();
        assert_eq!(reduce::sum().apply(gpu, rows)?, [sum(rows)]);
        assert_eq!(reduce::sum().apply(gpu, &rows[..0])?, [[0.0; 768]]);
        let (_, sums) = segmented::sum().reduce_by_key().apply(gpu, (&keys, rows))?;
        let expected =
            (0..=699_u32.ilog2()).map(|key| sum(&rows[(1 << key) & !1..700.min(2 << key)]));
        assert_eq!(sums, Vec::from_iter(expected));

        let input = (counted(region, &wide_rows, 5)?, region.upload(&[3, 3, 40, 699])?);
        let found = output(region, segmented::by(Operator::min()).reduce_by_offsets(), input)?;
        assert_eq!(found, [3..3, 3..40, 40..699].map(|range| least(&wide_rows[range])));
        Ok(())
    });
}

#[test]
fn arrays_are_summed_by_key() -> Result<()> {
    let items = [[1_u64 << 31; 5], [1 << 31; 5], [7; 5]];
    let sums = segmented::sum().reduce_by_key().apply(baseline(), (&[4_u32, 4, 9], &items))?;
    assert_eq!(sums, (vec![4, 9], vec![[1 << 32; 5], [7; 5]]));
    Ok(())
}
