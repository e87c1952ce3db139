// Random numbers that depend only on a counter and a key, so invocations share no state.

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3"
// (SC 2011).
fn philox4x32(counter: vec4u, key: vec2u) -> vec4u {
    var state = counter;
    var round_key = key;
    @unroll for (var k = 0u; k < 10u; k++) {
        let first = u64_product(0xd2511f53u, state.x);
        let second = u64_product(0xcd9e8d57u, state.z);
        state = vec4(second.y ^ state.y ^ round_key.x, second.x, first.y ^ state.w ^ round_key.y, first.x);
        round_key += vec2(0x9e3779b9u, 0xbb67ae85u);
    }
    return state;
}

// Each float is the leading 24 bits of a word, so it is exact and less than 1.
fn random_floats(counter: vec4u, key: vec2u) -> vec4f {
    return vec4f(philox4x32(counter, key) >> vec4(8u)) * (1.0 / 16777216.0);
}
