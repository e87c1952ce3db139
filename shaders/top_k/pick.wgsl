// Runs in one workgroup after a sweep. It adds the bin of the last wanted item to the prefix, empties
// the bins, and decides what the next sweep does.
//
// `wanted` is at most `items`, and `room` is how many candidates there can be.

const OWN_BINS = BINS / WORKGROUP_THREADS;

// `before` items lie in earlier bins, and `count` in this one.
fn choose(bin: u32, known_bits: u32, before: u32, count: u32) {
    let word = known_bits / 32u;
    let shift = digit_shift(known_bits);
    state[PREFIX + word] |= bin << shift;
    var known = 32u * word + 32u - shift;
    if known == 32u * KEY_WORDS {
        // The key is known. The bits from there to the highest that an index can have are zeros.
        known = 95u - firstLeadingBit((items - 1u) | 1u);
    }
    state[KNOWN_BITS] = known;
    state[BEFORE] = before;
    state[PHASE] = select(COUNTING, COLLECTING, before + count <= room);
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    let thread = join_workgroup(ids);
    let phase = state[PHASE];
    let known_bits = state[KNOWN_BITS];
    var before = state[BEFORE];
    var counts: array<u32, OWN_BINS>;
    var total = 0u;
    @unroll for (var k = 0u; k < OWN_BINS; k++) {
        counts[k] = state[COUNTS + thread * OWN_BINS + k];
        total += counts[k];
    }
    before += workgroup_scan(total).exclusive;
    // All invocations have read the state before one of them changes it.
    storageBarrier();
    if phase == COUNTING && wanted > 0u {
        if before < wanted && wanted <= before + total {
            var bin = thread * OWN_BINS;
            var count = 0u;
            var end = before;
            @unroll for (var k = 0u; k < OWN_BINS; k++) {
                if end < wanted {
                    bin = thread * OWN_BINS + k;
                    count = counts[k];
                    end += count;
                }
            }
            choose(bin, known_bits, end - count, count);
        }
        @unroll for (var k = 0u; k < OWN_BINS; k++) {
            state[COUNTS + thread * OWN_BINS + k] = 0u;
        }
    } else if thread == 0u {
        state[PHASE] = FINISHED;
    }
}
