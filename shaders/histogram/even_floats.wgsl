// The bin of a float in an even range, or past the last bin if it is not counted.

fn even_float_bin(x: f32, range: even_floats) -> u32 {
    // By its bits, because a compiler may assume that no float is NaN.
    if (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u {
        return 0xffffffffu;
    }
    if x < range.first {
        return range.bin_below;
    }
    if x > range.last {
        return range.bin_above;
    }
    // `unit` is a power of two that keeps the difference finite and the scale normal.
    return min(u32((x * range.unit - range.first_in_units) * range.scale), range.last_bin);
}
