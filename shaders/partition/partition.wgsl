// Moves the marked items of `input` before the others, on top of `compact/loads.wgsl`.
// The number of marked items is `split[0]`, or `split_length` if there is no binding to spare.

fn tile_finish(tile: u32, prefix: u32, total: u32) {
    @if(BINDS_SPLIT) let marked = split[0];
    @else let marked = split_length;
    @unroll(!IS_WIDE) for (var row = 0u; row < ROWS; row++) {
        var marked_before = prefix + tile_before[row];
        @unroll(!IS_WIDE) for (var k = 0u; k < 4u; k++) {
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
