// Merges one tile of the output, whose ranges of `a` and `b` are given by `splits`.
//
// The ranges are staged one after the other in workgroup memory, and a "slot" is an index into that.
// Each invocation merges `ROWS` neighbouring outputs. `ROWS` is odd, so that neighbouring
// invocations write to different banks.
//
// It writes the keys if `WRITES_KEYS`, their values if `WRITES_VALUES`, and if `WRITES_SOURCES` the
// index of each output in `a` followed by `b`.

const KEEPS_SLOTS = WRITES_VALUES || WRITES_SOURCES;

var<workgroup> staged: array<ordinal, TILE>;
// The slot that each output came from.
@if(KEEPS_SLOTS) var<workgroup> slots: array<u32, TILE>;

struct tile_ranges {
    a_start: u32,
    a_count: u32,
    b_start: u32,
    b_count: u32,
}

fn ranges_of(tile: u32) -> tile_ranges {
    let count = min(TILE, item_count() - tile * TILE);
    let a_start = select(0u, splits[max(tile, 1u) - 1u], tile > 0u);
    let b_start = tile * TILE - a_start;
    // The splits of unsorted keys need not ascend, so the count is clamped to what both sides have.
    let least = count - min(count, b_len() - b_start);
    let a_count = min(max(max(splits[tile], a_start) - a_start, least), count);
    return tile_ranges(a_start, a_count, b_start, count - a_count);
}

// The index of a slot in `a`, and in `b`. One of them is right, and the other is clamped to the edge
// of its range, where it hits the cache.
fn indices_of(slot: u32, ranges: tile_ranges) -> vec2u {
    let starts = vec2(ranges.a_start, ranges.b_start);
    let lasts = max(starts + vec2(ranges.a_count, ranges.b_count), vec2(1u)) - 1u;
    return min(starts + vec2(slot, max(slot, ranges.a_count) - ranges.a_count), lasts);
}

fn stage_keys(thread: u32, ranges: tile_ranges) {
    var loaded: array<ordinal, ROWS>;
    @unroll for (var row = 0u; row < ROWS; row++) {
        let slot = row * THREADS + thread;
        if slot < ranges.a_count {
            loaded[row] = bitcast<ordinal>(a[ranges.a_start + slot]);
        } else {
            loaded[row] = bitcast<ordinal>(b[indices_of(slot, ranges).y]);
        }
    }
    @unroll for (var row = 0u; row < ROWS; row++) {
        staged[row * THREADS + thread] = loaded[row];
    }
}

// Leaves the merged keys in `staged`, and their slots in `slots`.
fn merge_staged(thread: u32, ranges: tile_ranges) {
    let count = ranges.a_count + ranges.b_count;
    let diagonal = min(thread * ROWS, count);
    var a_slot = merge_path(diagonal, ranges.a_count, ranges.b_count);
    var b_slot = ranges.a_count + diagonal - a_slot;
    var a_head = staged[min(a_slot, TILE - 1u)];
    var b_head = staged[min(b_slot, TILE - 1u)];
    var merged: array<ordinal, ROWS>;
    @unroll for (var row = 0u; row < ROWS; row++) {
        let takes_b = (b_slot < count) & ((a_slot >= ranges.a_count) | overtakes(b_head, a_head));
        let slot = select(a_slot, b_slot, takes_b);
        merged[row] = select(a_head, b_head, takes_b);
        @if(KEEPS_SLOTS) slots[thread * ROWS + row] = slot;
        let next = staged[min(slot + 1u, TILE - 1u)];
        a_slot += u32(!takes_b);
        b_slot += u32(takes_b);
        a_head = select(next, a_head, takes_b);
        b_head = select(b_head, next, takes_b);
    }
    @if(WRITES_KEYS) {
        workgroupBarrier();
        @unroll for (var row = 0u; row < ROWS; row++) {
            staged[thread * ROWS + row] = merged[row];
        }
    }
}

// `first` is the invocation's first output. An output that has overflowed ends at its capacity.
@if(WRITES_KEYS) fn store_keys(thread: u32, first: u32) {
    let end = min(item_count(), keys_capacity());
    @unroll for (var row = 0u; row < ROWS; row++) {
        let key = bitcast<keys_item>(staged[row * THREADS + thread]);
        if first + row * THREADS < end {
            keys[first + row * THREADS] = key;
        }
    }
}

@if(WRITES_VALUES) fn move_values(thread: u32, first: u32, ranges: tile_ranges) {
    var loaded: array<values_item, ROWS>;
    @unroll for (var row = 0u; row < ROWS; row++) {
        let slot = slots[row * THREADS + thread];
        let at = indices_of(slot, ranges);
        let of_a = a_values[at.x];
        loaded[row] = b_values[at.y];
        if slot < ranges.a_count {
            loaded[row] = of_a;
        }
    }
    let end = min(item_count(), values_capacity());
    @unroll for (var row = 0u; row < ROWS; row++) {
        if first + row * THREADS < end {
            values[first + row * THREADS] = loaded[row];
        }
    }
}

@if(WRITES_SOURCES) fn store_sources(thread: u32, first: u32, ranges: tile_ranges) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        let slot = slots[row * THREADS + thread];
        let at = indices_of(slot, ranges);
        if first + row * THREADS < item_count() {
            sources[first + row * THREADS] = select(a_len() + at.y, at.x, slot < ranges.a_count);
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let ranges = ranges_of(workgroup_index);
    stage_keys(thread, ranges);
    workgroupBarrier();
    merge_staged(thread, ranges);
    workgroupBarrier();
    let first = workgroup_index * TILE + thread;
    @if(WRITES_KEYS) store_keys(thread, first);
    @if(WRITES_VALUES) move_values(thread, first, ranges);
    @if(WRITES_SOURCES) store_sources(thread, first, ranges);
}
