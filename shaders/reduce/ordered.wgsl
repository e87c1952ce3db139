// Writes the total of `input` to `output[0]`, for `tiles.wgsl`. The operator need not commute.

fn tile_finish(tile: u32, prefix: op_item, total: op_item) {
    if workgroup_thread == 0u && tile_is_last(tile) {
        output[0] = op_combine(prefix, total);
    }
}
