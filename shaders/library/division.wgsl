// Division of 64-bit integers, as long division with 16-bit digits.
//
// The rules are WGSL's. A quotient is rounded towards zero, and a remainder has the sign of the
// dividend. If the divisor is zero or the quotient overflows, the quotient is the dividend and the
// remainder is zero.

// Divides `top * 2^16 + next`, and gives the 16-bit quotient and the remainder. The highest bit of
// `divisor` must be set, and `top` must be less than it.
fn internal_divide_digit(top: u32, next: u32, divisor: u32) -> vec2u {
    // Dividing by the high half alone gives at most two too much.
    let estimate = top / (divisor >> 16u);
    let available = ((top - estimate * (divisor >> 16u)) << 16u) | next;
    let needed = estimate * (divisor & 0xffffu);
    let excess = select(0u, 1u + u32(needed - available > divisor), needed > available);
    return vec2(estimate - excess, available - needed + excess * divisor);
}

// The high word of `dividend` must be less than `divisor`, so that the quotient fits in a word.
fn internal_divide_by_word(dividend: vec2u, divisor: u32) -> u32 {
    let zeros = countLeadingZeros(divisor);
    let shifted = u64_shl(dividend, zeros);
    let high = internal_divide_digit(shifted.y, shifted.x >> 16u, divisor << zeros);
    let low = internal_divide_digit(high.y, shifted.x & 0xffffu, divisor << zeros);
    return (high.x << 16u) | low.x;
}

fn u64_div(a: vec2u, b: vec2u) -> vec2u {
    var quotient = vec2u();
    if b.y == 0u {
        let divisor = max(b.x, 1u);
        quotient.y = a.y / divisor;
        quotient.x = internal_divide_by_word(vec2(a.x, a.y - quotient.y * divisor), divisor);
    } else {
        // Dividing by the leading 32 bits of `b` gives the quotient or one more. The dividend is
        // halved so that this cannot overflow.
        let zeros = countLeadingZeros(b.y);
        let scaled = internal_divide_by_word(u64_shr(a, 1u), u64_shl(b, zeros).y);
        let at_least = max(scaled >> (31u - zeros), 1u) - 1u;
        let rest = u64_sub(a, u64_mul(u64_from(at_least), b));
        quotient.x = at_least + u32(!u64_less(rest, b));
    }
    return quotient;
}

fn u64_rem(a: vec2u, b: vec2u) -> vec2u {
    return select(u64_sub(a, u64_mul(u64_div(a, b), b)), vec2u(), (b.x | b.y) == 0u);
}

fn i64_div(a: vec2u, b: vec2u) -> vec2u {
    return internal_negated_if(u64_div(i64_abs(a), i64_abs(b)), internal_is_negative(a ^ b));
}

fn i64_rem(a: vec2u, b: vec2u) -> vec2u {
    return internal_negated_if(u64_rem(i64_abs(a), i64_abs(b)), internal_is_negative(a));
}
