// Sorts the segments that fit in workgroup memory, by merging runs of 1, 2, 4 and more items.
//
// The input is cut into windows, with two workgroups to each. One takes all segments within the
// window together, and the other the segment that crosses its end. In a merge, each item finds its
// new place by a binary search in the other run, so the work follows the longest segment's length.

const WINDOW = WORKGROUP_THREADS * ROWS;

var<workgroup> staged_keys: array<ordinal, WINDOW>;
// Where each key came from, if there is more to move than its ordinal tells.
@if(HAS_PAYLOAD) var<workgroup> staged_origins: array<u32, WINDOW>;
var<workgroup> own_range: vec2u;

var<private> workgroup_thread: u32;
// The start and the end of the segment at each of this invocation's positions.
var<private> bounds: array<vec2u, ROWS>;

// Each 32 invocations have a block of positions, so that whole subgroups rest in a short range.
fn position(row: u32) -> u32 {
    return (workgroup_thread / 32u * ROWS + row) * 32u + workgroup_thread % 32u;
}

fn key_bits_of(item: sort_item) -> ordinal {
    let words = sort_item_to_words(item);
    @if(KEY_WORDS == 1u) return words[0];
    @else return vec2(words[0], words[1]);
}

fn ordinal_before(key: ordinal) -> ordinal {
    @if(KEY_WORDS == 1u) return key - 1u;
    @else return key - vec2(1u, u32(key.x == 0u));
}

// Merges each two runs of `width` items. There is a barrier before the stores and one after.
fn merge_runs(width: u32, is_busy: bool) {
    var keys: array<ordinal, ROWS>;
    var origins: array<u32, ROWS>;
    var places: array<u32, ROWS>;
    if is_busy {
        // An item comes after the keys up to `limits` of the other run, which ends at `ends`.
        var limits: array<ordinal, ROWS>;
        var ends: array<u32, ROWS>;
        @unroll for (var row = 0u; row < ROWS; row++) {
            keys[row] = staged_keys[position(row)];
            @if(HAS_PAYLOAD) origins[row] = staged_origins[position(row)];
            let in_segment = position(row) - bounds[row].x;
            let is_second = (in_segment & width) != 0u;
            places[row] = bounds[row].x + ((in_segment & (0u - width)) ^ width);
            limits[row] = select(ordinal_before(keys[row]), keys[row], is_second);
            let is_least = !is_second & all(keys[row] == ordinal());
            ends[row] = select(min(places[row] + width, bounds[row].y), 0u, is_least);
        }
        for (var stride = width; stride > 0u; stride /= 2u) {
            @unroll for (var row = 0u; row < ROWS; row++) {
                let probe = places[row] + stride;
                let is_passed = !ordinal_is_less(limits[row], staged_keys[min(probe - 1u, WINDOW - 1u)]);
                places[row] = select(places[row], probe, is_passed & (probe <= ends[row]));
            }
        }
    }
    workgroupBarrier();
    if is_busy {
        @unroll for (var row = 0u; row < ROWS; row++) {
            // The other run starts `width` after the pair's start for an item of the first run.
            let in_segment = position(row) - bounds[row].x;
            let place = places[row] + (in_segment & (width - 1u)) - (~in_segment & width);
            staged_keys[place] = keys[row];
            @if(HAS_PAYLOAD) staged_origins[place] = origins[row];
        }
    }
    workgroupBarrier();
}

fn store_sorted(first: u32, position: u32) {
    @if(HAS_PAYLOAD) {
        let origin = first + staged_origins[position];
        sorted_items[first + position] = items[origin];
        @if(HAS_VALUES) sorted_values[first + position] = values[origin];
    } @else {
        // Flipping and mirroring are their own inverses, so the flips round this cancel its own.
        @if(KEY_WORDS == 1u) let flip = FLIP_LOW;
        @else let flip = vec2(FLIP_LOW, FLIP_HIGH);
        sorted_items[first + position] = ordinal_of(staged_keys[position] ^ flip) ^ flip;
    }
}

// `range` holds the positions of whole segments, which count from the item `first`.
fn sort_range(first: u32, range: vec2u) {
    // The positions in workgroup memory count from `shift`.
    let shift = select(0u, range.x, range.y > WINDOW);
    let own = range - vec2(shift);
    let is_busy = position(0u) < own.y;
    if is_busy {
        var longest = 0u;
        @unroll for (var row = 0u; row < ROWS; row++) {
            let at = position(row);
            staged_keys[at] = ordinal_of(key_bits_of(items[first + shift + min(at, own.y - 1u)]));
            @if(HAS_PAYLOAD) staged_origins[at] = at;
            let is_own = (own.x <= at) & (at < own.y);
            bounds[row] = select(vec2(at, at + 1u), segment_at(shift + at) - vec2(shift), is_own);
            longest = max(longest, bounds[row].y - bounds[row].x);
        }
        cast_vote(longest);
    }
    // The loop counts rounds, because FXC refuses its barriers if it doubles the width.
    let rounds = firstLeadingBit(2u * count_votes() - 1u);
    for (var round = 0u; round < rounds; round++) {
        merge_runs(1u << round, is_busy);
    }
    @unroll for (var row = 0u; row < ROWS; row++) {
        if own.x <= position(row) && position(row) < own.y {
            store_sorted(first + shift, position(row));
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    workgroup_thread = thread;
    let first = workgroup_index / 2u * WINDOW;
    load_heads(first);
    if thread == 0u {
        clear_votes();
        let range = select(inner_segments(), straddling_segment(), workgroup_index % 2u == 1u);
        own_range = min(range, vec2(item_count() - first));
    }
    let range = workgroupUniformLoad(&own_range);
    if range.x < range.y {
        sort_range(first, range);
    }
}
