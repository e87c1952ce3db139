// Writes the scan of each segment of `input` to `output`, on top of `loads.wgsl`.

fn tile_finish(tile: u32, prefix: op_item, total: op_item) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        var run = op_combine(prefix, tile_before[row]);
        var four: array<output_item, 4>;
        @unroll for (var k = 0u; k < 4u; k++) {
            let next = op_combine(run, tile_items[row][k]);
            let before = op_choose(run, op_identity(), tile_items[row][k].heads != 0u);
            four[k] = op_choose(before, next, IS_INCLUSIVE).value;
            run = next;
        }
        output_store_within(tile_quad(tile, row), four);
    }
}
