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
        output_store_within(tile_quad(tile, row), four);
    }
}
