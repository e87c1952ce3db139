// Counts the digits of all rounds in one read, and empties as much of `chain` as they will use.

const BINS = ROUNDS * DIGITS;

var<workgroup> own_counts: array<atomic<u32>, BINS * COPIES>;
var<private> own_copy: u32;

fn visit(item: sort_item) {
    let words = mirrored(sort_item_to_words(item));
    @unroll for (var round = 0u; round < ROUNDS; round++) {
        atomicAdd(&own_counts[(round * DIGITS + digit_of(words, round)) * COPIES + own_copy], 1u);
    }
}

fn sweep_begin(workgroup: u32, thread: u32, lanes: u32) {
    own_copy = thread % COPIES;
    for (var at = thread; at < BINS * COPIES; at += WORKGROUP_THREADS) {
        atomicStore(&own_counts[at], 0u);
    }
    let chain_quads = (CHAIN_HEAD + (item_count() + SORT_TILE - 1u) / SORT_TILE * DIGITS) / 4u;
    let stride = workgroup_count() * WORKGROUP_THREADS;
    for (var quad = workgroup * WORKGROUP_THREADS + thread; quad < chain_quads; quad += stride) {
        chain_store4(quad, array(0u, 0u, 0u, 0u));
    }
    workgroupBarrier();
}

fn sweep_end(workgroup: u32, thread: u32) {
    workgroupBarrier();
    for (var bin = thread; bin < BINS; bin += WORKGROUP_THREADS) {
        var count = 0u;
        @unroll for (var k = 0u; k < COPIES; k++) {
            count += atomicLoad(&own_counts[bin * COPIES + (k + thread * COPIES / 32u) % COPIES]);
        }
        if count > 0u {
            atomicAdd(&counts[bin], count);
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    sweep_begin(workgroup_index, thread, 1u);
    sweep(workgroup_index, thread);
    sweep_end(workgroup_index, thread);
}
