// Candidates for argmin and argmax, as 64-bit numbers of which the least wins: the index in the
// low word, so that the first of equals does, and the item's rank in the high word.

fn extreme_of_unsigned(bits: u32, index: u32, is_greatest: bool) -> vec2u {
    return vec2(index, select(bits, ~bits, is_greatest));
}

fn extreme_of_signed(bits: u32, index: u32, is_greatest: bool) -> vec2u {
    return extreme_of_unsigned(bits ^ 0x80000000u, index, is_greatest);
}

// Both zeros have one rank, and a NaN is no candidate.
fn extreme_of_float(bits: u32, index: u32, is_greatest: bool) -> vec2u {
    let magnitude = bits & 0x7fffffffu;
    let candidate = extreme_of_signed(select(magnitude, 0u - magnitude, bits != magnitude), index, is_greatest);
    return select(candidate, vec2(0xffffffffu), magnitude > 0x7f800000u);
}
