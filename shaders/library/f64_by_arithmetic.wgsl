// Between an `f64` and its bits, on a device without 64-bit integers, where naga has no `bitcast` for
// it. Every step is exact, so only the payload of a NaN is lost.

fn gexec_power_of_two(exponent: i32) -> f64 {
    return f64(bitcast<f32>((exponent + 127) << 23u));
}

fn gexec_f64_of_words(words: vec2u) -> f64 {
    let sign_bit = words.y & 0x80000000u;
    let biased_exponent = (words.y >> 20u) & 0x7ffu;
    let high_fraction = words.y & 0xfffffu;
    let leading_bit = u32(biased_exponent != 0u) << 20u;
    let significand = f64(leading_bit | high_fraction) * 4294967296.0 + f64(words.x);

    // The scale can be beyond the range of `f32`, but its sixteenth root cannot.
    let exponent = i32(max(biased_exponent, 1u)) - 1075;
    var scale = gexec_power_of_two(exponent / 16);
    scale *= scale;
    scale *= scale;
    scale *= scale;
    scale *= scale;
    scale *= gexec_power_of_two(exponent - exponent / 16 * 16);
    let finite = significand * scale * f64(bitcast<f32>(sign_bit | 0x3f800000u));

    let nan_bit = u32((high_fraction | words.x) != 0u) << 22u;
    let not_finite = f64(bitcast<f32>(sign_bit | 0x7f800000u | nan_bit));
    return select(finite, not_finite, biased_exponent == 0x7ffu);
}

fn gexec_words_of_f64(number: f64) -> vec2u {
    // A binary search scales the magnitude to less than 2, and to at least 1 unless it is subnormal.
    var scaled = abs(number);
    var exponent = 1022u;
    if scaled < 1.0 { scaled *= 0x1p1022; exponent = 0u; }
    if scaled >= 0x1p512 { scaled *= 0x1p-512; exponent += 512u; }
    if scaled >= 0x1p256 { scaled *= 0x1p-256; exponent += 256u; }
    if scaled >= 0x1p128 { scaled *= 0x1p-128; exponent += 128u; }
    if scaled >= 0x1p64 { scaled *= 0x1p-64; exponent += 64u; }
    if scaled >= 0x1p32 { scaled *= 0x1p-32; exponent += 32u; }
    if scaled >= 0x1p16 { scaled *= 0x1p-16; exponent += 16u; }
    if scaled >= 0x1p8 { scaled *= 0x1p-8; exponent += 8u; }
    if scaled >= 0x1p4 { scaled *= 0x1p-4; exponent += 4u; }
    if scaled >= 0x1p2 { scaled *= 0x1p-2; exponent += 2u; }
    if scaled >= 0x1p1 { scaled *= 0x1p-1; exponent += 1u; }

    // The leading bit of the significand adds the 1 that `exponent` lacks.
    let high = u32(scaled * 0x1p20);
    var words = vec2(u32((scaled * 0x1p20 - f64(high)) * 0x1p32), (exponent << 20u) + high);

    // Narrowing keeps the sign, and whether it is a NaN.
    let narrow = bitcast<u32>(f32(number));
    if (narrow & 0x7fffffffu) > 0x7f800000u {
        words = vec2(0u, 0x7ff80000u);
    } else if scaled >= 2.0 {
        words = vec2(0u, 0x7ff00000u);
    }
    return vec2(words.x, words.y | (narrow & 0x80000000u));
}
