// Between the two words of a 64-bit item and WGSL's own types, on devices that have them. naga has no
// `bitcast` between a vector and a scalar.
//
// Given: `gexec_f64_of_words` and `gexec_words_of_f64`, from the `f64_by_` file that suits the device.

fn to_u64(words: vec2u) -> u64 {
    return (u64(words.y) << 32u) | u64(words.x);
}

fn to_i64(words: vec2u) -> i64 {
    return bitcast<i64>(to_u64(words));
}

fn to_f64(words: vec2u) -> f64 {
    return gexec_f64_of_words(words);
}

fn from_u64(number: u64) -> vec2u {
    return vec2(u32(number), u32(number >> 32u));
}

fn from_i64(number: i64) -> vec2u {
    return from_u64(bitcast<u64>(number));
}

fn from_f64(number: f64) -> vec2u {
    return gexec_words_of_f64(number);
}
