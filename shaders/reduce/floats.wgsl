// The lesser and the greater of two floats, given and returned as bits.
//
// Comparing them as floats is not portable: a compiler may assume that there is no NaN, and a GPU
// may take subnormals for zero. Here -0 is less than 0, and a NaN loses to any number.
//
// Among floats of one sign, the bits are in the order of the magnitudes, with the NaNs last. So the
// least float is the negative one with the largest bits, or, if there is none, the one with the
// smallest bits. Adding `op_nans` first wraps the negative NaNs round to zero, out of the way.
//
// Given: `op_unsigned` and `op_signed`, which are `u32` and `i32` or vectors of them. This file calls
// neither `min` nor `max`, because a field of a user's kernel may have that name.

// The number of NaNs of each sign.
const op_nans = 0x007fffff;

fn op_float_min(a: op_unsigned, b: op_unsigned) -> op_unsigned {
    let wrapped_a = a + op_nans;
    let wrapped_b = b + op_nans;
    let most_negative = select(wrapped_a, wrapped_b, wrapped_a < wrapped_b);
    let is_negative = most_negative >= op_unsigned(0x80000000u + op_nans);
    return select(select(a, b, b < a), most_negative - op_nans, is_negative);
}

// The same with the signs swapped, which comparing the bits as signed integers does.
fn op_float_max(a: op_unsigned, b: op_unsigned) -> op_unsigned {
    let wrapped_a = bitcast<op_signed>(a + op_nans);
    let wrapped_b = bitcast<op_signed>(b + op_nans);
    let most_positive = select(wrapped_a, wrapped_b, wrapped_a < wrapped_b);
    let least_negative = select(a, b, bitcast<op_signed>(b) < bitcast<op_signed>(a));
    let is_positive = most_positive >= op_signed(op_nans);
    return select(least_negative, bitcast<op_unsigned>(most_positive) - op_nans, is_positive);
}
