// The bin of a float in an even range, or past the last bin if it is not counted.
//
// The ends of the range are tested on the bits, because a compiler may assume that no float is NaN,
// and a GPU may take subnormals for zero.

// An integer that compares as the float does. Both zeros give 0.
fn even_float_order(number: f32) -> i32 {
    let bits = bitcast<i32>(number);
    let magnitude = bits & 0x7fffffff;
    return select(magnitude, -magnitude, bits < 0);
}

fn even_float_bin(x: f32, range: even_floats) -> u32 {
    let order = even_float_order(x);
    if abs(order) > 0x7f800000 {
        return 0xffffffffu;
    }
    if order < even_float_order(range.first) {
        return range.bin_below;
    }
    if order > even_float_order(range.last) {
        return range.bin_above;
    }
    // `unit` is a power of two that keeps the difference finite and the scale normal.
    return min(u32((x * range.unit - range.first_in_units) * range.scale), range.last_bin);
}
