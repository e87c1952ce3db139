// Writes the total of `input` to `output[0]`, for `tiles.wgsl` and `chunks.wgsl`. The operator need
// not commute.

fn item_finish(at: u32, before: op_item, item: op_item, after: op_item) {}

fn input_finish(total: op_item) {
    output[0] = total;
}

@if(!IN_CHUNKS) fn tile_finish(tile: u32, prefix: op_item, total: op_item) {
    if workgroup_thread == 0u && tile_is_last(tile) {
        input_finish(op_combine(prefix, total));
    }
}
