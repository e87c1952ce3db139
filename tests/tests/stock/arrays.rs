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

/// It does not run the plan, because lavapipe takes minutes over the loads of so wide an item.
#[test]
fn a_long_array_is_summed_in_a_loop() -> Result<()> {
    let region = &mut GBufferRegion::new(baseline());
    let input = region.buffer::<[f32; 768]>(4)?;
    let explanation = reduce::sum().compile(region, &(), input)?.explain();
    let (_, wgsl) = explanation.shaders().next().expect("the plan has a kernel");
    assert_eq!(wgsl.matches("op_combine_leaves(total").count(), 1);
    Ok(())
}

#[test]
fn arrays_are_summed_by_key() -> Result<()> {
    let items = [[1_u64 << 31; 5], [1 << 31; 5], [7; 5]];
    let sums = segmented::sum().reduce_by_key().apply(baseline(), (&[4_u32, 4, 9], &items))?;
    assert_eq!(sums, (vec![4, 9], vec![[1 << 32; 5], [7; 5]]));
    Ok(())
}
