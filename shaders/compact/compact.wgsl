// Finishes a tile of `marked_tiles.wgsl`. It keeps the marked items of `input` if `MOVES_ITEMS`, and
// writes the marks out as `ranks` if `HAS_RANKS`.

@if(MOVES_ITEMS) var<workgroup> tile_ranks: array<vec2u, WORKGROUP_THREADS>;

@if(MOVES_ITEMS) fn rank_in_tile(tile: u32, word: u32) -> vec2u {
    return tile_ranks[word];
}

fn tile_finish(tile: u32, prefix: u32, total: u32) {
    let rank = vec2(own_marks, prefix + marks_before);
    @if(HAS_RANKS) if tile * TILE + 32u * workgroup_thread < item_count() {
        ranks[tile * WORKGROUP_THREADS + workgroup_thread] = rank;
    }
    @if(MOVES_ITEMS) {
        tile_ranks[workgroup_thread] = rank;
        workgroupBarrier();
        if total > 0u {
            move_items(tile, workgroup_thread, 0u);
        }
        if workgroup_thread == 0u && tile_is_last(tile) {
            output_set_len(prefix + total);
        }
    }
}

// Takes the place of the whole kernel where only reductions read its output.
@if(MOVES_ITEMS) fn filter_item(i: u32) -> bool {
    output[i] = input[i];
    return marks_at(i) != 0u;
}
