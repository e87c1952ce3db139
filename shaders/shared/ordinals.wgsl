// A key's ordinal: the unsigned number, as wide as the key, that compares as the key does in a sort.
//
// Given: `KEY_WORDS`, `IS_FLOAT`, the bits to flip and the mask of the bits that count.

@if(KEY_WORDS == 1u) alias ordinal = u32;
@else alias ordinal = vec2u;

// `bits` are those of the key, as `bitcast<ordinal>` gives them.
fn ordinal_of(bits: ordinal) -> ordinal {
    var mirrored = bits;
    @if(KEY_WORDS == 1u) {
        @if(IS_FLOAT) mirrored ^= bitcast<u32>(bitcast<i32>(bits) >> 31u) >> 1u;
        return (mirrored ^ FLIP_LOW) & MASK_LOW;
    } @else {
        @if(IS_FLOAT) mirrored ^= vec2(bitcast<u32>(bitcast<i32>(bits.y) >> 31u)) >> vec2(0u, 1u);
        return (mirrored ^ vec2(FLIP_LOW, FLIP_HIGH)) & vec2(MASK_LOW, MASK_HIGH);
    }
}

fn ordinal_is_less(a: ordinal, b: ordinal) -> bool {
    @if(KEY_WORDS == 1u) return a < b;
    @else return select(a.y < b.y, a.x < b.x, a.y == b.y);
}
