// The lesser and the greater of two floats, given and returned as bits.
//
// Comparing them as floats is not portable: a compiler may assume that there is no NaN, and a GPU
// may take subnormals for zero. Here -0 is less than 0, and a NaN loses to any number.
//
// Among floats of one sign, the bits are in the order of the magnitudes, with the NaNs last. So the
// least float is the negative one with the largest bits, or, if there is none, the one with the
// smallest bits. The first is the one least far below the bits of minus infinity, a distance that
// wraps round for the negative NaNs and so leaves them out.
//
// Given: `op_unsigned` and `op_signed`, which are `u32` and `i32` or vectors of them. This file does
// not call `max`, because a field of a user's kernel may have that name.

const op_minus_infinity = 0xff800000u;
// The bits of infinity, which is also the distance from an infinity to the zero of its sign.
const op_infinity = 0x7f800000u;

fn op_float_min(a: op_unsigned, b: op_unsigned) -> op_unsigned {
    let distance = min(op_minus_infinity - a, op_minus_infinity - b);
    let has_negative = distance <= op_unsigned(op_infinity);
    return select(min(a, b), op_minus_infinity - distance, has_negative);
}

// The same with the signs swapped. As signed integers, the bits of negative floats come first.
fn op_float_max(a: op_unsigned, b: op_unsigned) -> op_unsigned {
    let distance = min(op_infinity - a, op_infinity - b);
    let has_positive = distance <= op_unsigned(op_infinity);
    let nearest_zero = min(bitcast<op_signed>(a), bitcast<op_signed>(b));
    return select(bitcast<op_unsigned>(nearest_zero), op_infinity - distance, has_positive);
}
