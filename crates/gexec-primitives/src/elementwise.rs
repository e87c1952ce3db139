//! Writes the WGSL that combines two arrays of numbers, element by element.

use gexec::WgslType;

use crate::number::{Kind, Number};
use crate::stock::words_of;

/// The expression that combines the arrays `a` and `b`.
pub(crate) const CALL: &str = "op_combine_arrays(a, b)";

/// An array of more words is combined in a loop, so that the code does not grow with its length.
const MOST_UNROLLED_WORDS: usize = 32;

/// The functions behind [`CALL`], for an `expression` of two leaves `a` and `b`.
pub(crate) fn functions<T: Number>(expression: &str) -> String {
    let (nesting, array) = (T::nesting(), WgslType::of::<T>());
    let leaf = match T::KIND {
        _ if T::IS_WIDE => "vec2<u32>".to_owned(),
        Kind::Unsigned => nesting.leaf_of("u32"),
        Kind::Signed => nesting.leaf_of("i32"),
        Kind::Float => nesting.leaf_of("f32"),
    };
    let (mut loops, mut indices) = (String::new(), String::new());
    let mut words = words_of::<T>() as usize;
    for (depth, length) in nesting.lengths.iter().enumerate() {
        let (k, unrolls) = (format!("k{depth}"), words <= MOST_UNROLLED_WORDS);
        loops += &format!("@unroll({unrolls}) for (var {k} = 0u; {k} < {length}u; {k}++) {{ ");
        indices += &format!("[{k}]");
        words /= length.max(&1);
    }
    let ends = "}".repeat(nesting.lengths.len());
    format!(
        "fn op_combine_leaves(a: {leaf}, b: {leaf}) -> {leaf} {{ return {expression}; }}
        fn op_combine_arrays(a: {array}, b: {array}) -> {array} {{
            var total = a;
            {loops}total{indices} = op_combine_leaves(total{indices}, b{indices}); {ends}
            return total;
        }}"
    )
}
