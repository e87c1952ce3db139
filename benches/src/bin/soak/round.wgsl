// One round of one worker: up to two pushes and two pops, by chance, so that lanes diverge and
// the ring drifts between full and empty.

fn scramble(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return bits ^ (bits >> 13u);
}

// The last two words follow from the first two, so a torn or stale item shows.
fn sealed(id: u32, round: u32) -> vec4u {
    return vec4(id, round, scramble(id) ^ round, scramble(round) - id);
}

// The chance differs from round to round, and is a quarter on average.
fn happens(kind: u32, round: u32, attempt: u32) -> bool {
    let chance = scramble(2u * round + kind);
    return scramble(chance + attempt) < chance / 2u;
}

fn produce(worker: ptr<function, Worker>) {
    if (*worker).held == NOTHING && atomicLoad(&next_id[0]) < ITEMS {
        let id = atomicAdd(&next_id[0], 1u);
        (*worker).held = select(NOTHING, id, id < ITEMS);
    }
    if (*worker).held != NOTHING && work_try_push(sealed((*worker).held, (*worker).round)) {
        (*worker).held = NOTHING;
    }
}

fn consume(worker: ptr<function, Worker>) {
    var item: vec4u;
    if !work_pop(&item) {
        return;
    }
    if any(item != sealed(item.x, item.y)) || item.x >= ITEMS {
        (*worker).torn++;
        return;
    }
    let bit = 1u << (item.x % 32u);
    (*worker).doubled += u32((atomicOr(&delivered[item.x / 32u], bit) & bit) != 0u);
    (*worker).out_of_order += u32(item.y < (*worker).newest || item.y >= (*worker).round);
    (*worker).newest = item.y;
}

fn take_turn(index: u32) {
    var worker = workers[index];
    for (var attempt = 2u * index; attempt < 2u * index + 2u; attempt++) {
        if happens(0u, worker.round, attempt) {
            produce(&worker);
        }
        if happens(1u, worker.round, attempt) {
            consume(&worker);
        }
    }
    worker.round++;
    workers[index] = worker;
}
