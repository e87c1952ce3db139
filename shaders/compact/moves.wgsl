// Moves the marked items of a tile of `input` to their places in `output`. If `KEEPS_UNMARKED`, the
// others follow them. The kernel supplies `rank_in_tile(first, word)`, as `ranks.wgsl` has it.
//
// Neighbouring invocations take neighbouring items, so they store to neighbouring places. Each has
// `BATCH` loads in flight, and only items that move are read.

const NO_PLACE = 0xffffffffu;
// For `compact.wgsl`. Wide items are never listed.
const LISTED = select(0u, min(BATCH, 4u), BATCH > 1u);

// The tile starts at item `first`. `marked` is the number of marks in the whole input, if `KEEPS_UNMARKED`.
fn move_items(first: u32, thread: u32, marked: u32) {
    for (var batch = 0u; batch < 32u && first + batch * WORKGROUP_THREADS < gexec_section_end(); batch += BATCH) {
        var items: array<input_item, BATCH>;
        var places: array<u32, BATCH>;
        @unroll for (var k = 0u; k < BATCH; k++) {
            let at = first + (batch + k) * WORKGROUP_THREADS + thread;
            let rank = rank_in_tile(first, (batch + k) * (WORKGROUP_THREADS / 32u) + thread / 32u);
            let before = marks_up_to(rank, thread);
            @if(KEEPS_UNMARKED) places[k] = select(NO_PLACE, select(marked + at - before, before, is_marked(rank, thread)), at < item_count());
            @else places[k] = select(NO_PLACE, before, is_marked(rank, thread));
            @if(BATCH > 1u) items[k] = input[select(at, first, places[k] == NO_PLACE)];
        }
        @unroll for (var k = 0u; k < BATCH; k++) {
            if places[k] < output_capacity() {
                @if(BATCH > 1u) output[places[k]] = items[k];
                @else output[places[k]] = input[first + batch * WORKGROUP_THREADS + thread];
            }
        }
    }
}
