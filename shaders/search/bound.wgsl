// Counts the keys that come before needle `i`, and if `IS_UPPER` also those that equal it.
//
// Every invocation halves the range equally often, whatever the keys are. So the invocations never
// diverge, and the search ends within the buffer even if that is not sorted.
let needle = ordinal_of(bitcast<ordinal>(needles[i]));
var passed = 0u;
for (var left = sorted_len(); left > 0u; left /= 2u) {
    let key = ordinal_of(bitcast<ordinal>(sorted[passed + (left - 1u) / 2u]));
    let passes = select(ordinal_is_less(key, needle), !ordinal_is_less(needle, key), IS_UPPER);
    passed += select(0u, left - left / 2u, passes);
}
output[i] = passed;
