// One read of `input`, from a capped number of workgroups. As the state says, it counts the next
// digit of the ranks that start with the prefix, collects the items up to the prefix, or does nothing.
//
// Counting and collecting share their loads, so that both see the same bits of a fused map.

const QUADS = THREADS * ROWS;

struct sweep_task {
    prefix: vec3u,
    phase: u32,
    // The bits that are known.
    mask: vec3u,
    known_bits: u32,
}

var<workgroup> shared_task: sweep_task;
// Neighbouring invocations use different copies, because the first digits of floats are skewed.
var<workgroup> own_counts: array<atomic<u32>, BINS * COPIES>;

fn leading_mask(known_bits: u32, word: u32) -> u32 {
    let bits = max(known_bits, 32u * word) - 32u * word;
    return select(~(0xffffffffu >> (bits % 32u)), 0xffffffffu, bits >= 32u);
}

fn load_task() -> sweep_task {
    let prefix = vec3(atomicLoad(&state[PREFIX]), atomicLoad(&state[PREFIX + 1u]), atomicLoad(&state[PREFIX + 2u]));
    let known_bits = atomicLoad(&state[KNOWN_BITS]);
    let mask = vec3(leading_mask(known_bits, 0u), leading_mask(known_bits, 1u), leading_mask(known_bits, 2u));
    return sweep_task(prefix, atomicLoad(&state[PHASE]), mask, known_bits);
}

fn rank_of(key: input_item, index: u32) -> vec3u {
    let order = ordinal_of(bitcast<ordinal>(key));
    @if(KEY_WORDS == 1u) return vec3(order, 0u, index);
    @else return vec3(order.y, order.x, index);
}

fn count_digit(word: u32, task: sweep_task, thread: u32) {
    let digit = (word >> digit_shift(task.known_bits)) % BINS;
    atomicAdd(&own_counts[digit * COPIES + thread % COPIES], 1u);
}

// Does what `visit` does while the digit is in the first word. Many items can have the prefix then.
fn count_first_word(key: input_item, task: sweep_task, thread: u32) {
    let word = rank_of(key, 0u).x;
    if (word & task.mask.x) == task.prefix.x {
        count_digit(word, task, thread);
    }
}

fn visit(key: input_item, index: u32, task: sweep_task, thread: u32) {
    let rank = rank_of(key, index);
    // This turns nearly all items away.
    if (rank.x & task.mask.x) <= task.prefix.x {
        let leading = rank & task.mask;
        if task.phase == COUNTING {
            if all(leading == task.prefix) {
                count_digit(select(select(rank.z, rank.y, task.known_bits < 64u), rank.x, task.known_bits < 32u), task, thread);
            }
        } else {
            let is_less = leading < task.prefix;
            let is_equal = leading == task.prefix;
            if is_less.x | is_less.y | (is_equal.y & (is_less.z | is_equal.z)) {
                let place = atomicAdd(&state[FOUND], 1u);
                if place < keys_len() {
                    keys[place] = key;
                    indices[place] = index;
                }
            }
        }
    }
}

fn sweep(workgroup: u32, thread: u32, task: sweep_task) {
    let start = gexec_section_start() / 4u;
    let quads = gexec_section_items() / 4u;
    let counts_first_word = task.phase == COUNTING && task.known_bits < 32u;
    for (var first = workgroup * QUADS; first < quads; first += workgroup_count() * QUADS) {
        var rows: array<array<input_item, 4>, ROWS>;
        // The loads are clamped, because a branch round each would make them take turns.
        @unroll for (var row = 0u; row < ROWS; row++) {
            rows[row] = input_load4(start + min(first + row * THREADS + thread, quads - 1u));
        }
        @unroll for (var row = 0u; row < ROWS; row++) {
            let quad = first + row * THREADS + thread;
            if quad < quads && counts_first_word {
                @unroll for (var k = 0u; k < 4u; k++) {
                    count_first_word(rows[row][k], task, thread);
                }
            } else if quad < quads {
                @unroll for (var k = 0u; k < 4u; k++) {
                    visit(rows[row][k], 4u * (start + quad) + k, task, thread);
                }
            }
        }
    }
    let index = 4u * (start + quads) + thread;
    if workgroup == 0u && index < gexec_section_end() {
        visit(input[index], index, task, thread);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        shared_task = load_task();
    }
    let task = workgroupUniformLoad(&shared_task);
    if task.phase == COUNTING {
        for (var at = thread; at < BINS * COPIES; at += THREADS) {
            atomicStore(&own_counts[at], 0u);
        }
    }
    workgroupBarrier();
    if task.phase != FINISHED {
        sweep(workgroup_index, thread, task);
    }
    workgroupBarrier();
    if task.phase == COUNTING {
        for (var bin = thread; bin < BINS; bin += THREADS) {
            var count = 0u;
            @unroll for (var k = 0u; k < COPIES; k++) {
                count += atomicLoad(&own_counts[bin * COPIES + (k + thread * COPIES / 32u) % COPIES]);
            }
            if count > 0u {
                atomicAdd(&state[COUNTS + bin], count);
            }
        }
    }
}
