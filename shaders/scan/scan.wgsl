// Writes the scan of `input` to `output`, for `tiles.wgsl`.

fn tile_finish(tile: u32, prefix: op_item, total: op_item) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        var run = op_combine(prefix, tile_before[row]);
        var four: array<op_item, 4>;
        @unroll for (var k = 0u; k < 4u; k++) {
            let next = op_combine(run, tile_items[row][k]);
            four[k] = op_choose(run, next, IS_INCLUSIVE);
            run = next;
        }
        let quad = tile_quad(tile, row);
        if 4u * quad + 4u <= item_count() {
            output_store4(quad, four);
        } else {
            @unroll for (var k = 0u; k < 3u; k++) {
                if 4u * quad + k < item_count() {
                    output[4u * quad + k] = four[k];
                }
            }
        }
    }
}
