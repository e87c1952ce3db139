// The bin of a float in an even range, or past the last bin if it is not counted.
//
// The ends of the range are tested on the bits, because a compiler may assume that no float is NaN,
// and a GPU may take subnormals for zero. There is no branch, because that would take longer than
// the load of an item.

// An integer that compares as `f32::total_cmp` does. The ends of the range are given in this form.
fn even_float_order(number: f32) -> i32 {
    let bits = bitcast<i32>(number);
    return bits ^ ((bits >> 31u) & 0x7fffffff);
}

fn even_float_bin_within(x: f32, range: even_floats) -> u32 {
    // `unit` is a power of two that keeps the difference finite and the scale normal.
    return min(u32((x * range.unit - range.first_in_units) * range.scale), range.last_bin);
}

fn even_float_bin(x: f32, range: even_floats) -> u32 {
    let order = even_float_order(x);
    return select(0xffffffffu, even_float_bin_within(x, range), (range.first <= order) & (order <= range.last));
}

fn even_float_clamped_bin(x: f32, range: even_floats) -> u32 {
    let order = even_float_order(x);
    let bin = select(select(even_float_bin_within(x, range), range.last_bin, order > range.last), 0u, order < range.first);
    return select(bin, 0xffffffffu, (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u);
}
