// The lesser and the greater of two floats, given and returned as bits.
//
// Comparing them as floats is not portable: a compiler may assume that there is no NaN, and a GPU
// may take subnormals for zero. Here -0 is less than 0, and a NaN loses to any number.
//
// Among floats of one sign, the bits are in the order of the magnitudes, with the NaNs last. So the
// least float is the negative one with the largest bits, or, if there is none, the one with the
// smallest bits. Adding `OP_NANS` first wraps the negative NaNs round to zero, out of the way.
//
// Given: `op_unsigned` and `op_signed`, which are `u32` and `i32` or vectors of them.

// The number of NaNs of each sign.
const OP_NANS = 0x007fffff;

fn op_float_min(a: op_unsigned, b: op_unsigned) -> op_unsigned {
    let most_negative = max(a + OP_NANS, b + OP_NANS);
    let is_negative = most_negative >= op_unsigned(0x80000000u + OP_NANS);
    return select(min(a, b), most_negative - OP_NANS, is_negative);
}

// The same with the signs swapped, which comparing the bits as signed integers does.
fn op_float_max(a: op_unsigned, b: op_unsigned) -> op_unsigned {
    let most_positive = max(bitcast<op_signed>(a + OP_NANS), bitcast<op_signed>(b + OP_NANS));
    let is_positive = most_positive >= op_signed(OP_NANS);
    let least_negative = min(bitcast<op_signed>(a), bitcast<op_signed>(b));
    return bitcast<op_unsigned>(select(least_negative, most_positive - OP_NANS, is_positive));
}
