// One round of the radix sort, after Adinets and Merrill, "Onesweep" (2022): each workgroup ranks
// a tile, learns how many of each digit came before it, and writes each digit's run in one piece.
//
// If `IS_ALONE`, the input is a single tile, and one workgroup does all rounds without leaving.

const HAS_VALUES = VALUE_WORDS > 0u;

@if(HAS_VALUES) var<private> own_values: array<array<u32, VALUE_WORDS>, ROWS>;
// For each digit, what turns a slot of this tile into an index of the output.
var<workgroup> bases: array<u32, DIGITS>;

fn load_items(first: u32, count: u32) {
    if count == TILE {
        @unroll for (var row = 0u; row < ROWS; row++) {
            own_items[row] = mirrored(sort_item_to_words(items[first + position(row)]));
        }
        return;
    }
    @unroll for (var row = 0u; row < ROWS; row++) {
        own_items[row] = mirrored(sort_item_to_words(items[first + min(position(row), count - 1u)]));
        // The largest key, which stability keeps behind every real item.
        @unroll for (var w = 0u; w < KEY_WORDS; w++) {
            own_items[row][w] = select(~order.flip[w], own_items[row][w], position(row) < count);
        }
    }
}

fn load_values(first: u32, count: u32) {
    @if(HAS_VALUES) @unroll for (var row = 0u; row < ROWS; row++) {
        own_values[row] = sort_value_to_words(values[first + min(position(row), count - 1u)]);
    }
}

// Moves everything to its slot, a word at a time. The first words are staged already.
fn exchange() {
    @unroll for (var w = 0u; w < ITEM_WORDS + VALUE_WORDS; w++) {
        @if(w > 0u) {
            workgroupBarrier();
            @unroll for (var row = 0u; row < ROWS; row++) {
                @if(w < ITEM_WORDS) pool_put(slots[row], own_items[row][w]);
                @else pool_put(slots[row], own_values[row][w - ITEM_WORDS]);
            }
            workgroupBarrier();
        }
        @unroll for (var row = 0u; row < ROWS; row++) {
            @if(w < ITEM_WORDS) own_items[row][w] = pool_get(position(row));
            @else own_values[row][w - ITEM_WORDS] = pool_get(position(row));
        }
    }
}

fn store(count: u32) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        var place = position(row);
        @if(!IS_ALONE) place += bases[digit_of(own_items[row], order.round)];
        if position(row) < count {
            sorted_items[place] = sort_item_from_words(mirrored(own_items[row]));
            @if(HAS_VALUES) sorted_values[place] = sort_value_from_words(own_values[row]);
        }
    }
}

// The first slot of each owned digit in the tile, and its first index in the output.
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
        exchange();
        workgroupBarrier();
    }
    store(item_count());
}

@if(!IS_ALONE) fn sort_tile(tile: u32) {
    let count = min(TILE, item_count() - tile * TILE);
    load_items(tile * TILE, count);
    var in_all: array<u32, OWNED>;
    @unroll for (var k = 0u; k < OWNED; k++) {
        in_all[k] = counts[order.round * DIGITS + owned_digit(k) % DIGITS];
    }
    clear_counters();
    if workgroup_thread == 0u {
        clear_votes();
    }
    workgroupBarrier();
    let totals = count_digits(order.round);
    if owns_digits() {
        @unroll for (var k = 0u; k < OWNED; k++) {
            post(tile, owned_digit(k), OWN_COUNT | totals[k]);
        }
    }
    let starts = scan_digits(totals, in_all);
    assign_slots(order.round, starts.slots);
    load_values(tile * TILE, count);
    var shifts: array<u32, OWNED>;
    @unroll for (var k = 0u; k < OWNED; k++) {
        shifts[k] = starts.indices[k] - starts.slots[k];
    }
    look_back(tile, totals, shifts);
    exchange();
    store(count);
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    @if(IS_ALONE) sort_alone();
    @else sort_tile(take_tile(workgroup_index, order.round));
}
