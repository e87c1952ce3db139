// The lesser and the greater of two floats, given and returned as bits.
//
// Comparing them as floats is not portable: a compiler may assume that there is no NaN, and a GPU
// may take subnormals for zero. Here -0 is less than 0, and a NaN loses to any number.
//
// Given: `op_float_bits`, which is `u32` or a vector of it.

// Counts up from minus infinity, through all numbers, to the NaNs of both signs.
fn op_float_rank(bits: op_float_bits) -> op_float_bits {
    let sign = op_float_bits(0x80000000u);
    let ordered = select(bits | sign, ~bits, bits >= sign);
    return ordered - op_float_bits(0x007fffffu);
}

fn op_float_min(a: op_float_bits, b: op_float_bits) -> op_float_bits {
    return select(a, b, op_float_rank(b) < op_float_rank(a));
}

fn op_float_max(a: op_float_bits, b: op_float_bits) -> op_float_bits {
    let sign = op_float_bits(0x80000000u);
    return select(a, b, op_float_rank(b ^ sign) < op_float_rank(a ^ sign));
}
