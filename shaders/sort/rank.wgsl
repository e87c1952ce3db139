// Ranks the items of a tile by one digit, stably.
//
// The tile is cut into a block for each team: a subgroup, or else 32 invocations. A team takes its
// block a row at a time, finds the peers that have the same digit, and advances its own counter
// for that digit. So ranks follow rows and then lanes, which is the order of the input.
//
// With `RANKS_BY_ATOMICS`, each lane advances the counter by itself. That is faster, but stable only
// if the lanes' atomics happen to come in order, so `repair.wgsl` checks the result.

// Without ballots, peers meet in a bit mask for each digit.
const BY_MASKS = !(SUBGROUPS && WANTS_BALLOTS);

const TILE = WORKGROUP_THREADS * ROWS;
const TEAMS = select(WORKGROUP_SLOTS, WORKGROUP_THREADS / 32u, BY_MASKS);
const COUNTERS = TEAMS * DIGITS;
// The digits that one invocation looks after.
const OWNED = max(1u, DIGITS / WORKGROUP_THREADS);

// The counters, and the masks if there are any.
const RANKING_WORDS = select(1u, 2u, BY_MASKS) * COUNTERS;

// Holds those while ranking, and then the items on their way to their slots.
var<workgroup> pool: array<atomic<u32>, max(TILE, RANKING_WORDS)>;

fn pool_get(at: u32) -> u32 {
    return atomicLoad(&pool[at]);
}

fn pool_put(at: u32, word: u32) {
    atomicStore(&pool[at], word);
}

var<private> own_items: array<sort_words, ROWS>;
// Where each item goes within the tile.
var<private> slots: array<u32, ROWS>;

fn team_size() -> u32 {
    @if(BY_MASKS) return 32u;
    @else return subgroup_lanes();
}

fn team() -> u32 {
    @if(BY_MASKS) return workgroup_thread / 32u;
    @else return subgroup_index;
}

fn team_lane() -> u32 {
    @if(BY_MASKS) return workgroup_thread % 32u;
    @else return subgroup_lane;
}

// The place in the tile of this invocation's item of `row`.
fn position(row: u32) -> u32 {
    return team() * ROWS * team_size() + team_lane() + row * team_size();
}

fn counter_of(digit: u32) -> u32 {
    return team() * DIGITS + digit;
}

@if(BY_MASKS) fn take_rank(digit: u32) -> u32 {
    let counter = counter_of(digit);
    let own = 1u << team_lane();
    // Flipping commutes, so one row's bits can be taken back while the next row's are set.
    atomicXor(&pool[COUNTERS + counter], own);
    workgroupBarrier();
    let peers = pool_get(COUNTERS + counter);
    let rank = pool_get(counter) + countOneBits(peers & (own - 1u));
    workgroupBarrier();
    if peers >> team_lane() == 1u {
        pool_put(counter, rank + 1u);
        atomicXor(&pool[COUNTERS + counter], peers);
    }
    return rank;
}

// Lane `n` works out which lanes have `n` in each half of their digit, from masks that are the
// same for every row. That takes fewer instructions than each lane comparing its own digit.
const BY_HALVES = SUBGROUP_LEAST >= 16u && SUBGROUP_MOST <= 32u;

@if(!BY_MASKS) fn peers_of(digit: u32) -> vec2u {
    var peers = vec2(0xffffffffu);
    @if(SUBGROUP_LEAST != 32u || SUBGROUP_MOST != 32u) peers = subgroupBallot(true).xy;
    @if(BY_HALVES) {
        var halves = peers.xx;
        @unroll for (var bit = 0u; bit < 8u; bit++) {
            let flip = ((subgroup_lane >> (bit % 4u)) & 1u) - 1u;
            halves[bit / 4u] &= subgroupBallot((digit & (1u << bit)) != 0u).x ^ flip;
        }
        peers.x = subgroupShuffle(halves.x, digit % 16u) & subgroupShuffle(halves.y, digit / 16u);
    }
    @else @unroll for (var bit = 0u; bit < 8u; bit++) {
        let is_set = (digit & (1u << bit)) != 0u;
        peers &= subgroupBallot(is_set).xy ^ vec2(select(0xffffffffu, 0u, is_set));
    }
    @if(SUBGROUP_MOST <= 32u) peers.y = 0u;
    return peers;
}

@if(!BY_MASKS) fn take_rank(digit: u32) -> u32 {
    let peers = peers_of(digit);
    var lower = vec2((1u << subgroup_lane) - 1u, 0u);
    @if(SUBGROUP_MOST > 32u) if subgroup_lane >= 32u {
        lower = vec2(0xffffffffu, (1u << (subgroup_lane - 32u)) - 1u);
    }
    let before = countOneBits(peers.x & lower.x) + countOneBits(peers.y & lower.y);
    let last = select(firstLeadingBit(peers.x), 32u + firstLeadingBit(peers.y), peers.y != 0u);
    var first_rank = 0u;
    if subgroup_lane == last {
        first_rank = atomicAdd(&pool[counter_of(digit)], before + 1u);
    }
    return subgroupShuffle(first_rank, last) + before;
}

// Needs a barrier before `count_digits`.
fn clear_counters() {
    @unroll(workgroup_unrolls) for (var k = 0u; k < RANKING_WORDS / WORKGROUP_THREADS; k++) {
        pool_put(k * WORKGROUP_THREADS + workgroup_thread, 0u);
    }
}

fn owned_digit(k: u32) -> u32 {
    return workgroup_thread * OWNED + k;
}

fn owns_digits() -> bool {
    return workgroup_thread < DIGITS;
}

// Gives the tile's count of each digit that this invocation owns.
fn count_digits(round: u32) -> array<u32, OWNED> {
    @unroll for (var turn = 0u; turn < ROWS; turn++) {
        @if(RANKS_BY_ATOMICS) {
            // Tests take the rows backwards, as if the atomics had come in another order.
            let row = select(turn, ROWS - 1u - turn, REVERSES_ATOMICS);
            slots[row] = atomicAdd(&pool[counter_of(digit_of(own_items[row], round))], 1u);
        }
        @else slots[turn] = take_rank(digit_of(own_items[turn], round));
    }
    workgroupBarrier();
    var totals: array<u32, OWNED>;
    if owns_digits() {
        @unroll for (var k = 0u; k < OWNED; k++) {
            @unroll for (var other = 0u; other < TEAMS; other++) {
                totals[k] += pool_get(other * DIGITS + owned_digit(k));
            }
        }
    }
    return totals;
}

// Turns each team's counts into its first slots, given the first slot of each owned digit.
fn start_counters(starts: array<u32, OWNED>) {
    if owns_digits() {
        @unroll for (var k = 0u; k < OWNED; k++) {
            var counts: array<u32, TEAMS>;
            @unroll for (var other = 0u; other < TEAMS; other++) {
                counts[other] = pool_get(other * DIGITS + owned_digit(k));
            }
            var start = starts[k];
            @unroll for (var other = 0u; other < TEAMS; other++) {
                pool_put(other * DIGITS + owned_digit(k), start);
                start += counts[other];
            }
        }
    }
    workgroupBarrier();
}

// Finishes `slots`, and stages the items' first words.
fn assign_slots(round: u32, starts: array<u32, OWNED>) {
    start_counters(starts);
    @unroll for (var row = 0u; row < ROWS; row++) {
        slots[row] += pool_get(counter_of(digit_of(own_items[row], round)));
    }
    workgroupBarrier();
    @unroll for (var row = 0u; row < ROWS; row++) {
        pool_put(slots[row], own_items[row][0]);
    }
}
