// Ends a dispatch's use of a queue: clamps its tickets to what it was allowed, and moves the bounds.

const THREADS = 128u;

// The old end of a ring that has grown, and its head.
var<workgroup> outgrown: vec2u;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        outgrown = vec2(state[0].wrap, select(state[0].head, 0u, state[0].wrap == ring_capacity()));
    }
    let old = workgroupUniformLoad(&outgrown);
    if old.y != 0u {
        // Three reversals turn the old part until its head is in slot 0: before the head, from the
        // head on, and then all of it. One call for all keeps the code for wide items short.
        for (var part = 0u; part < 3u; part++) {
            reverse(thread, select(0u, old.y, part == 1u), select(old.x, old.y, part == 0u));
            storageBarrier();
        }
    }
    if thread == 0u {
        commit(state[0].head - old.y);
    }
}

fn reverse(thread: u32, start: u32, end: u32) {
    for (var k = thread; k < (end - start) / 2u; k += THREADS) {
        let first = ring[start + k];
        ring[start + k] = ring[end - 1u - k];
        ring[end - 1u - k] = first;
    }
}

fn commit(head: u32) {
    let capacity = ring_capacity();
    let len = state[0].len;
    let pushes = atomicExchange(&state[0].pushes, 0u);
    let pushed = min(pushes, capacity - len);
    let popped = min(atomicExchange(&state[0].pops, 0u), len);

    state[0].head = (head + popped) % max(capacity, 1u);
    state[0].wrap = capacity;
    state[0].len = len + pushed - popped;
    atomicStore(&state[0].counter, len + pushed - popped);
    state[0].popped = add_wide(state[0].popped, popped);
    state[0].refused = add_wide(state[0].refused, pushes - pushed);
}

fn add_wide(total: vec2u, more: u32) -> vec2u {
    let low = total.x + more;
    return vec2(low, total.y + u32(low < more));
}
