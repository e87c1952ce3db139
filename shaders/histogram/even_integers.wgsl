// The bin of an integer in an even range, exactly, or past the last bin if it is not counted.
//
// It is `offset * bins / span`, where the host gives `bins / span` with 64 bits after the point,
// rounded up. That error stays below `1 / span`, so it never reaches the next whole number.

fn even_high_product(a: u32, b: u32) -> u32 {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let first = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

// `ordered` is the integer's bits, moved so that they compare as unsigned.
fn even_integer_bin(ordered: u32, range: even_integers) -> u32 {
    let offset = ordered - range.first;
    var bin = offset * range.whole;
    if range.fraction_high != 0u {
        bin += even_high_product(offset, range.fraction_high);
    }
    if range.fraction_low != 0u {
        let middle = offset * range.fraction_high;
        bin += u32(middle + even_high_product(offset, range.fraction_low) < middle);
    }
    return select(select(bin, range.bin_above, ordered > range.last), range.bin_below, ordered < range.first);
}
