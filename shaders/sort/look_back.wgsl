// For each digit, how many items of the earlier tiles have it.
//
// `chain` has a word for each tile and digit: 30 bits of count under 2 bits of state. Passes take
// turns in their code for "inclusive", so what one pass leaves reads as empty in the next, and
// nothing is cleared between them. If a tile has not posted after `CHAIN_POLLS` tries, this
// workgroup counts that tile's digits itself.

const COUNT_MASK = 0x3fffffffu;
const OWN_COUNT = 1u << 30u;

var<workgroup> recounts: array<atomic<u32>, DIGITS>;
// Tiles are counted from the first of their segment, whose words in `chain` start here.
var<private> segment_chain: u32;

fn inclusive_state() -> u32 {
    return (2u + order.pass_index % 2u) << 30u;
}

fn post(tile: u32, digit: u32, word: u32) {
    atomicStore(&chain[segment_chain + tile * CHAIN_STRIDE + digit], select(0u, word, reports(tile)));
}

// A walk back through the tiles: those from `end` on are in `count`, and 0 ends it.
struct digit_walk {
    end: u32,
    count: u32,
}

fn walk_back(start: digit_walk, digit: u32) -> digit_walk {
    var walk = start;
    var polls = 0u;
    while walk.end > 0u && polls < CHAIN_POLLS {
        // Several polls in flight hide each other's latency.
        var words: array<u32, CHAIN_WINDOW>;
        @unroll for (var k = 0u; k < CHAIN_WINDOW; k++) {
            words[k] = atomicLoad(&chain[segment_chain + (max(walk.end, k + 1u) - k - 1u) * CHAIN_STRIDE + digit]);
        }
        var goes_on = true;
        @unroll for (var k = 0u; k < CHAIN_WINDOW; k++) {
            let state = words[k] & ~COUNT_MASK;
            let is_inclusive = state == inclusive_state();
            if goes_on & (is_inclusive | (state == OWN_COUNT)) {
                walk = digit_walk(select(walk.end - 1u, 0u, is_inclusive), walk.count + (words[k] & COUNT_MASK));
                goes_on = walk.end > 0u;
            } else {
                @if(k == 0u) polls++;
                goes_on = false;
            }
        }
    }
    return walk;
}

fn recount(first: u32, round: u32) {
    for (var digit = workgroup_thread; digit < DIGITS; digit += WORKGROUP_THREADS) {
        atomicStore(&recounts[digit], 0u);
    }
    workgroupBarrier();
    for (var row = 0u; row < ROWS; row++) {
        atomicAdd(&recounts[digit_of(words_of(items[first + position(row)]), round)], 1u);
    }
    workgroupBarrier();
}

// Sets `bases` to each digit's count in the earlier tiles plus its `shifts`, and ends in a barrier.
fn look_back(place: tile_place, round: u32, totals: array<u32, OWNED>, shifts: array<u32, OWNED>) {
    let tile = place.earlier_tiles;
    var walks: array<digit_walk, OWNED>;
    @unroll for (var k = 0u; k < OWNED; k++) {
        walks[k].end = tile;
    }
    loop {
        if owns_digits() {
            @unroll for (var k = 0u; k < OWNED; k++) {
                walks[k] = walk_back(walks[k], owned_digit(k));
                if walks[k].end == 0u {
                    post(tile, owned_digit(k), inclusive_state() | (walks[k].count + totals[k]));
                    bases[owned_digit(k)] = walks[k].count + shifts[k];
                } else {
                    cast_vote(walks[k].end);
                }
            }
        }
        // The end of the nearest tile that has stalled.
        let end = count_votes();
        if end == 0u {
            break;
        }
        // All invocations clear them. A branch for one makes the sort 4 to 11% slower on an H100.
        clear_votes();
        recount(place.segment_start + (end - 1u) * TILE, round);
        @unroll for (var k = 0u; k < OWNED; k++) {
            if owns_digits() && walks[k].end == end {
                walks[k] = digit_walk(end - 1u, walks[k].count + atomicLoad(&recounts[owned_digit(k)]));
            }
        }
    }
}
