// Keeps the items of `input` whose `flags` are not zero, for `tiles.wgsl`, which scans the flags.
//
// Items go straight to their places: on an H100, gathering them in workgroup memory first was
// slower. Small ones are loaded along with the flags, and large ones only if they are kept.

@if(IS_SMALL) var<private> own_items: array<array<input_item, 4>, ROWS>;

fn tile_load(at: u32) -> u32 {
    return u32(flags[at] != 0u);
}

fn tile_load4(quad: u32) -> array<u32, 4> {
    let four = flags_load4(quad);
    return array(u32(four[0] != 0u), u32(four[1] != 0u), u32(four[2] != 0u), u32(four[3] != 0u));
}

fn tile_begin(tile: u32) {
    @if(IS_SMALL) if tile_is_whole(tile) {
        @unroll for (var row = 0u; row < ROWS; row++) {
            own_items[row] = input_load4(tile_quad(tile, row));
        }
    } else {
        @unroll for (var row = 0u; row < ROWS; row++) {
            @unroll for (var k = 0u; k < 4u; k++) {
                let at = 4u * tile_quad(tile, row) + k;
                if at < item_count() {
                    own_items[row][k] = input[at];
                }
            }
        }
    }
}

fn tile_prepare(tile: u32) {}

fn tile_finish(tile: u32, prefix: u32, total: u32) {
    let fitting = min(total, output_capacity() - min(prefix, output_capacity()));
    @unroll for (var row = 0u; row < ROWS; row++) {
        var place = tile_before[row];
        @unroll for (var k = 0u; k < 4u; k++) {
            if tile_items[row][k] != 0u && place < fitting {
                @if(IS_SMALL) output[prefix + place] = own_items[row][k];
                @else output[prefix + place] = input[4u * tile_quad(tile, row) + k];
                place++;
            }
        }
    }
    if workgroup_thread == 0u && tile_is_last(tile) {
        output_set_len(prefix + total);
    }
}
