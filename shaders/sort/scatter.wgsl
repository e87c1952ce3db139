// One round of the radix sort, after Adinets and Merrill, "Onesweep" (2022): each workgroup ranks
// a tile, learns how many of each digit came before it, and writes each digit's run in one piece.
//
// If `IS_ALONE`, the input is a single tile, and one workgroup does all rounds without leaving.
//
// The words of an item and its value may be split differently in the output. The first
// `SORTED_ITEM_WORDS` go to `sorted_items`, unless `DROPS_ITEMS`, and the rest to `sorted_values`.

const WORDS = ITEM_WORDS + VALUE_WORDS;

// For each digit, what turns a slot of this tile into an index of the output.
var<workgroup> bases: array<u32, DIGITS>;

// Past the end of a tile come the largest keys, which stability keeps behind every real item.
fn padded_item(first: u32, count: u32, row: u32) -> sort_words {
    var words = words_of(items[first + min(position(row), count - 1u)]);
    @unroll for (var w = 0u; w < KEY_WORDS; w++) {
        words[w] = select(~order.flip[w], words[w], position(row) < count);
    }
    return words;
}

fn load_items(first: u32, count: u32) {
    if count == TILE {
        @unroll for (var row = 0u; row < ROWS; row++) {
            own_items[row] = words_of(items[first + position(row)]);
        }
        return;
    }
    @unroll for (var row = 0u; row < ROWS; row++) {
        own_items[row] = padded_item(first, count, row);
    }
}

fn load_values(first: u32, count: u32) {
    @if(VALUE_WORDS > 0u) @unroll for (var row = 0u; row < ROWS; row++) {
        let value = sort_value_to_words(values[first + min(position(row), count - 1u)]);
        @unroll for (var w = 0u; w < VALUE_WORDS; w++) {
            own_items[row][ITEM_WORDS + w] = value[w];
        }
    }
}

// Moves everything to its slot, a word at a time. The first words are staged already.
fn exchange(round: u32) {
    @unroll for (var w = 0u; w < WORDS; w++) {
        @if(w > 0u) {
            workgroupBarrier();
            @unroll for (var row = 0u; row < ROWS; row++) {
                pool_put(slots[row], own_items[row][w]);
            }
            workgroupBarrier();
        }
        @unroll for (var row = 0u; row < ROWS; row++) {
            own_items[row][w] = pool_get(position(row));
            @if(RANKS_BY_ATOMICS && w < KEY_WORDS) check_order(row, w, own_items[row][w], round);
            @if(RANKS_BY_ATOMICS && w == KEY_WORDS) check_index(row, own_items[row][w]);
        }
    }
}

fn store_item(at: u32, item: sort_words) {
    let words = mirrored(item);
    @if(!DROPS_ITEMS) {
        var front: array<u32, SORTED_ITEM_WORDS>;
        @unroll for (var w = 0u; w < SORTED_ITEM_WORDS; w++) {
            front[w] = words[w];
        }
        sorted_items[at] = sorted_item_from_words(front);
    }
    @if(SORTED_ITEM_WORDS < WORDS) {
        var back: array<u32, WORDS - SORTED_ITEM_WORDS>;
        @unroll for (var w = 0u; w < WORDS - SORTED_ITEM_WORDS; w++) {
            back[w] = words[SORTED_ITEM_WORDS + w];
        }
        sorted_values[at] = sort_value_from_words(back);
    }
}

fn store(count: u32, round: u32) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        var at = position(row);
        @if(!IS_ALONE) at += bases[digit_of(own_items[row], round)];
        if position(row) < count {
            store_item(at, own_items[row]);
        }
    }
}

// The first slot of each owned digit in the tile, and its first index in the segment.
struct digit_starts {
    slots: array<u32, OWNED>,
    indices: array<u32, OWNED>,
}

fn scan_digits(in_tile: array<u32, OWNED>, in_all: array<u32, OWNED>) -> digit_starts {
    var sum = vec2(0u);
    @unroll for (var k = 0u; k < OWNED; k++) {
        sum += vec2(in_tile[k], in_all[k]);
    }
    var start = workgroup_scan(sum).exclusive;
    var starts: digit_starts;
    @unroll for (var k = 0u; k < OWNED; k++) {
        starts.slots[k] = start.x;
        starts.indices[k] = start.y;
        start += vec2(in_tile[k], in_all[k]);
    }
    return starts;
}

@if(IS_ALONE) fn sort_alone() {
    load_items(0u, item_count());
    load_values(0u, item_count());
    for (var round = 0u; 8u * round < order.bits; round++) {
        clear_counters();
        workgroupBarrier();
        let totals = count_digits(round);
        assign_slots(round, scan_digits(totals, totals).slots);
        workgroupBarrier();
        exchange(round);
        workgroupBarrier();
    }
    store(item_count(), 0u);
}

@if(!IS_ALONE) fn sort_tile(tile: u32, round: u32) {
    let place = place_of_tile(tile);
    let first = place.segment_start + place.earlier_tiles * TILE;
    let count = min(TILE, place.segment_len - place.earlier_tiles * TILE);
    segment_chain = chain_start(tile - place.earlier_tiles);
    load_items(first, count);
    var in_all: array<u32, OWNED>;
    @unroll for (var k = 0u; k < OWNED; k++) {
        in_all[k] = counts[COUNTS_HEAD + (place.segment * order.rounds + round) * DIGITS + owned_digit(k) % DIGITS];
    }
    clear_counters();
    if workgroup_thread == 0u {
        clear_votes();
    }
    workgroupBarrier();
    let totals = count_digits(round);
    if owns_digits() {
        @unroll for (var k = 0u; k < OWNED; k++) {
            post(place.earlier_tiles, owned_digit(k), OWN_COUNT | totals[k]);
        }
    }
    let starts = scan_digits(totals, in_all);
    assign_slots(round, starts.slots);
    @if(RANKS_BY_ATOMICS) check_padding(count);
    load_values(first, count);
    var shifts: array<u32, OWNED>;
    @unroll for (var k = 0u; k < OWNED; k++) {
        shifts[k] = place.segment_start + starts.indices[k] - starts.slots[k];
    }
    look_back(place, round, totals, shifts);
    exchange(round);
    store(count, round);
    @if(RANKS_BY_ATOMICS) repair_if_unstable(first, count, round, starts.slots);
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    @if(IS_ALONE) sort_alone();
    @else {
        let round = round_of_pass();
        if round != NO_ROUND {
            sort_tile(take_tile(workgroup_index, order.pass_index), round);
        }
    }
}
