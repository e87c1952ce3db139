// Keeps the marked items of `input`, on top of `loads.wgsl`.

fn tile_finish(tile: u32, prefix: u32, total: u32) {
    let fitting = min(total, output_capacity() - min(prefix, output_capacity()));
    @unroll(!IS_WIDE) for (var row = 0u; row < ROWS; row++) {
        var place = tile_before[row];
        @unroll(!IS_WIDE) for (var k = 0u; k < 4u; k++) {
            if tile_items[row][k] != 0u && place < fitting {
                @if(IS_SMALL) output[prefix + place] = own_items[row][k];
                @else output[prefix + place] = input[4u * tile_quad(tile, row) + k];
                place++;
            }
        }
    }
    @if(SETS_LENGTH) if workgroup_thread == 0u && tile_is_last(tile) {
        output_set_len(prefix + total);
    }
}

// Takes the place of the whole kernel where only reductions read its output.
fn filter_item(i: u32) -> bool {
    output[i] = input[i];
    return marks_at(i) != 0u;
}
