// The loads of a kernel on `tiles.wgsl` that scans the marks of `input` and moves its items.
//
// Items go straight to their places: on an H100, gathering them in workgroup memory first was
// slower. Small ones are loaded along with the marks, and large ones only if they move. Those
// that are `IS_WIDE` are moved in a loop, because each copy of their move takes long to compile.

@if(IS_SMALL) var<private> own_items: array<array<input_item, 4>, ROWS>;

fn tile_load(at: u32) -> u32 {
    return marks_at(at);
}

fn tile_load4(quad: u32) -> array<u32, 4> {
    return marks_at_quad(quad);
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
