// Counts the digits of all rounds in one read, and empties as much of `chain` as they will use.

const BINS = ROUNDS * DIGITS;

var<workgroup> own_counts: array<atomic<u32>, BINS * COPIES>;
// The first four words of `counts`, for this workgroup.
var<workgroup> own_bits: array<atomic<u32>, 4>;
var<private> own_copy: u32;

fn visit(item: sort_item) {
    let words = words_of(item);
    @unroll for (var round = 0u; round < ROUNDS; round++) {
        atomicAdd(&own_counts[(round * DIGITS + digit_of(words, round)) * COPIES + own_copy], 1u);
    }
}

fn sweep_begin(workgroup: u32, thread: u32, lanes: u32) {
    own_copy = thread % COPIES;
    for (var at = thread; at < BINS * COPIES; at += WORKGROUP_THREADS) {
        atomicStore(&own_counts[at], 0u);
    }
    if thread < 4u {
        atomicStore(&own_bits[thread], 0u);
    }
    let chain_quads = chain_start((item_count() + SORT_TILE - 1u) / SORT_TILE) / 4u;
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
            atomicAdd(&counts[COUNTS_HEAD + bin], count);
            let round = bin / DIGITS;
            atomicOr(&own_bits[round / 4u], (bin % DIGITS) << (8u * (round % 4u)));
            atomicOr(&own_bits[2u + round / 4u], (~bin % DIGITS) << (8u * (round % 4u)));
        }
    }
    workgroupBarrier();
    if thread < 4u {
        atomicOr(&counts[thread], atomicLoad(&own_bits[thread]));
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    sweep_begin(workgroup_index, thread, 1u);
    sweep(workgroup_index, thread);
    sweep_end(workgroup_index, thread);
}
