// 64-bit integers on any device. Each is a `vec2u` with the low word first, and a signed one is in
// two's complement. Results wrap, and a shift counts modulo 64, as for WGSL's own integers.
//
// Every function of this folder has one `return` and no loop, so FXC can prove its result uniform
// and the optimiser treats it as plain arithmetic. A name that starts with `internal_` is not
// offered to programs.

fn u64_from(a: u32) -> vec2u {
    return vec2(a, 0u);
}

fn i64_from(a: i32) -> vec2u {
    return vec2(bitcast<u32>(a), bitcast<u32>(a >> 31u));
}

fn u64_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn i64_add(a: vec2u, b: vec2u) -> vec2u {
    return u64_add(a, b);
}

fn u64_sub(a: vec2u, b: vec2u) -> vec2u {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn i64_sub(a: vec2u, b: vec2u) -> vec2u {
    return u64_sub(a, b);
}

fn i64_neg(a: vec2u) -> vec2u {
    return u64_sub(vec2u(), a);
}

fn internal_is_negative(a: vec2u) -> bool {
    return a.y >= 0x80000000u;
}

fn internal_negated_if(a: vec2u, condition: bool) -> vec2u {
    return select(a, i64_neg(a), condition);
}

fn i64_abs(a: vec2u) -> vec2u {
    return internal_negated_if(a, internal_is_negative(a));
}

// WGSL does not give the high word of a product, so it is put together from 16-bit halves.
fn u64_product(a: u32, b: u32) -> vec2u {
    let a_low = a & 0xffffu;
    let a_high = a >> 16u;
    let b_low = b & 0xffffu;
    let b_high = b >> 16u;
    let first = a_high * b_low + ((a_low * b_low) >> 16u);
    let second = a_low * b_high + (first & 0xffffu);
    return vec2(a * b, a_high * b_high + (first >> 16u) + (second >> 16u));
}

// The bits of a negative factor are 2^32 too much, which adds the other factor to the high word.
fn i64_product(a: i32, b: i32) -> vec2u {
    let unsigned = u64_product(bitcast<u32>(a), bitcast<u32>(b));
    let excess = bitcast<u32>((a >> 31u) & b) + bitcast<u32>((b >> 31u) & a);
    return vec2(unsigned.x, unsigned.y - excess);
}

fn u64_mul(a: vec2u, b: vec2u) -> vec2u {
    let of_low_words = u64_product(a.x, b.x);
    return vec2(of_low_words.x, of_low_words.y + a.x * b.y + a.y * b.x);
}

fn i64_mul(a: vec2u, b: vec2u) -> vec2u {
    return u64_mul(a, b);
}

fn u64_equal(a: vec2u, b: vec2u) -> bool {
    return all(a == b);
}

fn i64_equal(a: vec2u, b: vec2u) -> bool {
    return all(a == b);
}

fn u64_less(a: vec2u, b: vec2u) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn i64_less(a: vec2u, b: vec2u) -> bool {
    return select(bitcast<i32>(a.y) < bitcast<i32>(b.y), a.x < b.x, a.y == b.y);
}

fn u64_min(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, u64_less(b, a));
}

fn i64_min(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, i64_less(b, a));
}

fn u64_max(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, u64_less(a, b));
}

fn i64_max(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, i64_less(a, b));
}

// The bits that cross between the words move in two steps, because a shift by 32 would be one by 0.
fn u64_shl(a: vec2u, bits: u32) -> vec2u {
    let within_word = bits & 31u;
    let low = a.x << within_word;
    let high = (a.y << within_word) | ((a.x >> 1u) >> (31u - within_word));
    return select(vec2(low, high), vec2(0u, low), (bits & 32u) != 0u);
}

fn i64_shl(a: vec2u, bits: u32) -> vec2u {
    return u64_shl(a, bits);
}

fn u64_shr(a: vec2u, bits: u32) -> vec2u {
    let within_word = bits & 31u;
    let high = a.y >> within_word;
    let low = (a.x >> within_word) | ((a.y << 1u) << (31u - within_word));
    return select(vec2(low, high), vec2(high, 0u), (bits & 32u) != 0u);
}

// A negative number is inverted before and after, so that ones come in from the left.
fn i64_shr(a: vec2u, bits: u32) -> vec2u {
    let signs = vec2(bitcast<u32>(bitcast<i32>(a.y) >> 31u));
    return u64_shr(a ^ signs, bits) ^ signs;
}

// It rounds once. The leading 32 bits are converted, and the last of them is set if any later one is.
fn u64_to_f32(a: vec2u) -> f32 {
    let zeros = countLeadingZeros(a.y);
    let shifted = u64_shl(a, zeros);
    let power_of_two = bitcast<f32>((127u + 32u - zeros) << 23u);
    return f32(shifted.y | u32(shifted.x != 0u)) * power_of_two;
}

fn i64_to_f32(a: vec2u) -> f32 {
    let magnitude = u64_to_f32(i64_abs(a));
    return select(magnitude, -magnitude, internal_is_negative(a));
}
