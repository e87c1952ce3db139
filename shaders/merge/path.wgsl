// The search along a diagonal, after the merge path of Green, McColl and Bader.
//
// It reads the keys from `staged` if `IS_STAGED`, and otherwise from `a` and `b`.

// Whether a key of `b` goes before a key of `a`. If they are equal, it does not.
fn overtakes(b_bits: ordinal, a_bits: ordinal) -> bool {
    return ordinal_is_less(ordinal_of(b_bits), ordinal_of(a_bits));
}

// How many of the first `diagonal` outputs come from `a`. Even if the keys are not sorted, that is
// at most `a_count`, and leaves at most `b_count` for `b`.
fn merge_path(diagonal: u32, a_count: u32, b_count: u32) -> u32 {
    var low = diagonal - min(diagonal, b_count);
    var high = min(diagonal, a_count);
    while low < high {
        let in_a = low + (high - low) / 2u;
        let in_b = diagonal - 1u - in_a;
        @if(IS_STAGED) let is_past = overtakes(staged[a_count + in_b], staged[in_a]);
        @else let is_past = overtakes(bitcast<ordinal>(b[in_b]), bitcast<ordinal>(a[in_a]));
        low = select(in_a + 1u, low, is_past);
        high = select(high, in_a, is_past);
    }
    return low;
}
