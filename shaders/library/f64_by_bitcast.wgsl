// Between an `f64` and its bits, on a device that has 64-bit integers too.

fn gexec_f64_of_words(words: vec2u) -> f64 {
    return bitcast<f64>((u64(words.y) << 32u) | u64(words.x));
}

fn gexec_words_of_f64(number: f64) -> vec2u {
    let bits = bitcast<u64>(number);
    return vec2(u32(bits), u32(bits >> 32u));
}
