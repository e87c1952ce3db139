// Writes each key's place in `dictionary`, which ascends, and notes whether any key is not there.

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let first = workgroup_index * WORKGROUP_THREADS * ROWS + thread;
    let last_known = dictionary_len() - 1u;
    var own_keys: array<ordinal, ROWS>;
    var places: array<u32, ROWS>;
    @unroll for (var row = 0u; row < ROWS; row++) {
        own_keys[row] = ordinal_of(bitcast<ordinal>(keys[min(first + row * WORKGROUP_THREADS, item_count() - 1u)]));
    }
    for (var stride = 1u << firstLeadingBit(last_known | 1u); stride > 0u; stride /= 2u) {
        @unroll for (var row = 0u; row < ROWS; row++) {
            let probe = min(places[row] + stride, last_known);
            places[row] = select(probe, places[row], ordinal_is_less(own_keys[row], ordinal_of(bitcast<ordinal>(dictionary[probe]))));
        }
    }
    var is_any_missing = false;
    @unroll for (var row = 0u; row < ROWS; row++) {
        is_any_missing |= any(own_keys[row] != ordinal_of(bitcast<ordinal>(dictionary[places[row]])));
        if first + row * WORKGROUP_THREADS < item_count() {
            indices[first + row * WORKGROUP_THREADS] = places[row];
        }
    }
    if is_any_missing {
        atomicStore(&needs_sort[0], 1u);
    }
}
