// The lesser and the greater of two `f64`, by their bits and with the rules of `floats.wgsl`.
//
// It calls the library by its prefixed names, because a user's kernel may declare the plain ones.

// How many floats lie below this one, counting from minus infinity. The NaNs of both signs come
// after infinity, because the difference wraps round for the negative ones.
fn op_double_rank(bits: vec2u) -> vec2u {
    let if_positive = gexec_library_u64_add(bits, vec2(1u, 0x7ff00000u));
    let if_negative = gexec_library_u64_sub(vec2(0u, 0xfff00000u), bits);
    return select(if_positive, if_negative, bits.y >= 0x80000000u);
}

fn op_double_min(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, gexec_library_u64_less(op_double_rank(b), op_double_rank(a)));
}

fn op_double_max(a: vec2u, b: vec2u) -> vec2u {
    let sign_bit = vec2(0u, 0x80000000u);
    return op_double_min(a ^ sign_bit, b ^ sign_bit) ^ sign_bit;
}
