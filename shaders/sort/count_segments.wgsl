// Adds the digits of one tile to the counts of its segment, and empties the tile's words in `chain`.

const BINS = ROUNDS * DIGITS;

var<workgroup> own_counts: array<atomic<u32>, BINS>;

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let place = place_of_tile(workgroup_index);
    let first = place.segment_start + place.earlier_tiles * WORKGROUP_THREADS * ROWS;
    let count = place.segment_len - place.earlier_tiles * WORKGROUP_THREADS * ROWS;
    var own_items: array<sort_item, ROWS>;
    @unroll for (var row = 0u; row < ROWS; row++) {
        own_items[row] = input[first + min(row * WORKGROUP_THREADS + thread, count - 1u)];
    }
    @unroll for (var row = 0u; row < ROWS; row++) {
        if row * WORKGROUP_THREADS + thread < count {
            let words = words_of(own_items[row]);
            @unroll for (var round = 0u; round < ROUNDS; round++) {
                atomicAdd(&own_counts[round * DIGITS + digit_of(words, round)], 1u);
            }
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < BINS; bin += WORKGROUP_THREADS) {
        let at = COUNTS_HEAD + place.segment * BINS + bin;
        if at < counts_capacity() {
            atomicAdd(&counts[at], atomicLoad(&own_counts[bin]));
        }
    }
    for (var digit = thread; digit < DIGITS; digit += WORKGROUP_THREADS) {
        atomicStore(&chain[chain_start(workgroup_index) + digit], 0u);
    }
    if workgroup_index == 0u && thread < CHAIN_HEAD {
        atomicStore(&chain[thread], 0u);
    }
}
