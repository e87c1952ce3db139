// What a `GQueue` field adds to a program. `SELF_` stands for the field's name.
//
// The ring is phased. During a dispatch `head` and `len` stand still: pops take what was there
// before it, and pushes take the room that was free before it, so the two never meet in a slot.
// Each takes a ticket by one `atomicAdd` and checks it against those bounds. Nothing waits or
// retries, and nothing needs uniform control flow. `commit.wgsl` moves the bounds afterwards.
//
// Tickets are not pooled by subgroup operations, which are not portable in divergent control flow.
// Pooling them gained nothing where it was measured: drivers merge additions to one address.

alias SELF_item = SELF_ring_item;

fn SELF_len() -> u32 {
    return SELF_state[0].len;
}

fn SELF_capacity() -> u32 {
    return SELF_ring_capacity();
}

fn SELF_peek(index: u32) -> SELF_item {
    return SELF_ring[SELF_slot(index)];
}

fn SELF_pop(destination: ptr<function, SELF_item>) -> bool {
    let ticket = atomicAdd(&SELF_state[0].pops, 1u);
    if ticket < SELF_len() {
        *destination = SELF_peek(ticket);
        return true;
    }
    if ticket >= SELF_MOST_TICKETS {
        atomicSub(&SELF_state[0].pops, 1u);
    }
    return false;
}

fn SELF_try_push(value: SELF_item) -> bool {
    return SELF_place(SELF_push_ticket(), value);
}

fn SELF_push(value: SELF_item) -> bool {
    let ticket = SELF_push_ticket();
    if SELF_place(ticket, value) {
        return true;
    }
    SELF_report_overflow(ticket + 1u);
    return false;
}

// Tickets past this are handed back, so that no number of refusals wraps round to a valid one.
const SELF_MOST_TICKETS = 1u << 31u;

fn SELF_push_ticket() -> u32 {
    let ticket = atomicAdd(&SELF_state[0].pushes, 1u);
    if ticket >= SELF_MOST_TICKETS {
        atomicSub(&SELF_state[0].pushes, 1u);
    }
    return ticket;
}

fn SELF_place(ticket: u32, value: SELF_item) -> bool {
    let fits = ticket < SELF_capacity() - SELF_len();
    if fits {
        SELF_ring[SELF_slot(SELF_len() + ticket)] = value;
    }
    return fits;
}

// The graph compares `counter` with the capacity between this dispatch and the commit.
fn SELF_report_overflow(pushes: u32) {
    atomicMax(&SELF_state[0].counter, SELF_len() + pushes);
}

// The slot of the item `index` places behind the oldest. A ring that has just grown still wraps
// at its old end, and its new slots come last.
fn SELF_slot(index: u32) -> u32 {
    // Tells checked mode that a slot may lie past the ring's length.
    _ = SELF_ring_capacity();
    let wrap = SELF_state[0].wrap;
    if index >= wrap {
        return index;
    }
    let unwrapped = SELF_state[0].head + index;
    return unwrapped - u32(unwrapped >= wrap) * wrap;
}
