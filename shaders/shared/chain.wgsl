// The prefix of a tile in a single pass: decoupled look-back, with the fallback of Smith, Levien
// and Owens, "Decoupled Fallback" (SPAA 2025).
//
// Each tile posts its own total, and then the total up to its end. Only what is in one atomic word
// passes safely between workgroups, so each word has 16 bits of the item beside its state, and an
// entry counts when all its states agree. `CHAIN_WINDOW` invocations each poll one earlier tile.
// If one has not posted after `CHAIN_POLLS` tries, this workgroup scans that tile itself.

const CHAIN_EMPTY = 0u;
const CHAIN_OWN_TOTAL = 1u;
const CHAIN_INCLUSIVE = 2u;

struct chain_entry {
    state: u32,
    item: op_item,
}

// The total of the earlier tiles that the walk has passed.
var<private> chain_prefix: op_item;

// The ticket counter comes first. Entries are padded, because polls of one cache line take turns.
fn chain_start(tile: u32) -> u32 {
    return (tile + 1u) * CHAIN_STRIDE;
}

fn chain_post(tile: u32, state: u32, item: op_item) {
    // The next section could not scan this tile again, so the last one of a section always posts.
    if workgroup_thread == 0u && (reports(tile) || (tile + 1u) * TILE == gexec_section_end()) {
        let words = op_item_to_words(item);
        @unroll for (var w = 0u; w < OP_WORDS; w++) {
            atomicStore(&chain[chain_start(tile) + 2u * w], (state << 16u) | (words[w] & 0xffffu));
            atomicStore(&chain[chain_start(tile) + 2u * w + 1u], (state << 16u) | (words[w] >> 16u));
        }
    }
}

fn chain_poll(tile: u32) -> chain_entry {
    for (var polls = 0u; polls < CHAIN_POLLS; polls++) {
        var words: array<u32, OP_WORDS>;
        var states = 3u;
        @unroll for (var w = 0u; w < OP_WORDS; w++) {
            let low = atomicLoad(&chain[chain_start(tile) + 2u * w]);
            let high = atomicLoad(&chain[chain_start(tile) + 2u * w + 1u]);
            words[w] = (low & 0xffffu) | (high << 16u);
            states &= (low & high) >> 16u;
        }
        if states != CHAIN_EMPTY {
            return chain_entry(states, op_item_from_words(words));
        }
    }
    return chain_entry(CHAIN_EMPTY, op_identity());
}

@if(IS_PACKED) var<workgroup> chain_section_place: u32;

// Whether this dispatch has the window of the output in which the section from `first_tile` on begins.
@if(IS_PACKED) fn chain_holds_section(first_tile: u32) -> bool {
    if workgroup_thread == 0u {
        chain_section_place = 0u;
        if first_tile > 0u {
            chain_section_place = chain_poll(first_tile - 1u).item;
        }
    }
    return gexec_section_holds(workgroupUniformLoad(&chain_section_place));
}

// Takes the tiles before `start` into `chain_prefix`, nearest first. Gives the end of a tile that
// has stalled, which is then the next to take, or 0 once the prefix is whole.
fn chain_walk(start: u32) -> u32 {
    for (var end = start; end > 0u; end -= min(end, CHAIN_WINDOW)) {
        let polled = end - min(end, CHAIN_WINDOW) + workgroup_thread;
        var entry = chain_entry(CHAIN_OWN_TOTAL, op_identity());
        if polled < end {
            entry = chain_poll(polled);
        }
        // A tile that ends the walk is marked with twice its end, plus 1 if it has stalled. The
        // nearest such tile has the greatest mark.
        var mark = select(2u * (polled + 1u) + u32(entry.state == CHAIN_EMPTY), 0u, entry.state == CHAIN_OWN_TOTAL);
        @if(SUBGROUPS) mark = subgroupMax(mark);
        if mark != 0u && subgroup_lane == 0u {
            cast_vote(mark);
        }
        let stop = count_votes();
        if workgroup_thread == 0u {
            clear_votes();
        }
        chain_prefix = op_combine(workgroup_reduce(op_choose(op_identity(), entry.item, polled + 1u >= stop / 2u)), chain_prefix);
        if stop != 0u {
            return (stop % 2u) * (stop / 2u);
        }
    }
    return 0u;
}

// Scans `tile`, fills `chain_prefix`, and gives the tile's total.
//
// Stalled tiles go through the same call of `tile_scan`, and this tile again after them. A second
// copy of the loads could round a predicate on floats differently, and as a loop of its own it
// gave wrong totals on an NVIDIA driver.
fn chain_scan(tile: u32) -> op_item {
    if workgroup_thread == 0u {
        clear_votes();
    }
    chain_prefix = op_identity();
    var total = op_identity();
    var scanned = tile;
    var end = tile;
    loop {
        total = tile_scan(scanned);
        if scanned == tile {
            chain_post(tile, CHAIN_OWN_TOTAL, total);
        } else {
            chain_prefix = op_combine(total, chain_prefix);
        }
        end = chain_walk(end);
        if end > 0u {
            end--;
            scanned = end;
        } else if scanned != tile {
            scanned = tile;
        } else {
            break;
        }
    }
    chain_post(tile, CHAIN_INCLUSIVE, op_combine(chain_prefix, total));
    return total;
}
