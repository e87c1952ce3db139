// Moves the marked items of `input` before the others, on top of `compact/loads.wgsl`.
// `split[0]` is the number of marked items.

fn tile_finish(tile: u32, prefix: u32, total: u32) {
    let marked = split[0];
    @unroll for (var row = 0u; row < ROWS; row++) {
        var marked_before = prefix + tile_before[row];
        @unroll for (var k = 0u; k < 4u; k++) {
            let at = 4u * tile_quad(tile, row) + k;
            let place = select(marked + at - marked_before, marked_before, tile_items[row][k] != 0u);
            marked_before += tile_items[row][k];
            if at < item_count() && place < output_capacity() {
                @if(IS_SMALL) output[place] = own_items[row][k];
                @else output[place] = input[at];
            }
        }
    }
}
