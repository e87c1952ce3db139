// Finishes a tile of `marked_tiles.wgsl`. It keeps the marked items of `input` if `MOVES_ITEMS`, and
// writes the marks out as `ranks` if `HAS_RANKS`.

// A tile with few marks lists the indices of its marked items here, and then only those cost any work.
// Each invocation takes up to `LISTED` of them. Any other tile keeps its ranks here.
@if(MOVES_ITEMS) var<workgroup> pool: array<u32, max(LISTED, 2u) * WORKGROUP_THREADS>;

@if(MOVES_ITEMS) fn rank_in_tile(first: u32, word: u32) -> vec2u {
    return vec2(pool[2u * word], pool[2u * word + 1u]);
}

@if(MOVES_ITEMS) fn list_own_marks(tile: u32) {
    var slot = marks_before;
    for (var bits = own_marks; bits != 0u; bits &= bits - 1u) {
        pool[slot] = tile * TILE + 32u * workgroup_thread + firstTrailingBit(bits);
        slot++;
    }
}

@if(MOVES_ITEMS) fn move_listed_items(prefix: u32, total: u32) {
    @if(BATCH > 1u) {
        var items: array<input_item, LISTED>;
        @unroll for (var k = 0u; k < LISTED; k++) {
            items[k] = input[pool[min(k * WORKGROUP_THREADS + workgroup_thread, total - 1u)]];
        }
        @unroll for (var k = 0u; k < LISTED; k++) {
            let place = prefix + k * WORKGROUP_THREADS + workgroup_thread;
            if place < min(prefix + total, output_capacity()) {
                output[place] = items[k];
            }
        }
    }
}

fn tile_finish(tile: u32, prefix: u32, total: u32) {
    let rank = vec2(own_marks, prefix + marks_before);
    @if(HAS_RANKS) if tile * TILE + 32u * workgroup_thread < item_count() {
        ranks[tile * WORKGROUP_THREADS + workgroup_thread] = rank;
    }
    @if(MOVES_ITEMS) {
        let has_few_marks = total <= LISTED * WORKGROUP_THREADS;
        if has_few_marks {
            list_own_marks(tile);
        } else {
            pool[2u * workgroup_thread] = rank.x;
            pool[2u * workgroup_thread + 1u] = rank.y;
        }
        workgroupBarrier();
        if !has_few_marks {
            move_items(tile * TILE, workgroup_thread, 0u);
        } else if total > 0u {
            move_listed_items(prefix, total);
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
