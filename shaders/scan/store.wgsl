// The hooks of `tiles.wgsl` and `chunks.wgsl` for a kernel that writes one item of `output` for each
// item that it scans. The kernel supplies `scan_result(before, item, after)`.

@if(IN_CHUNKS) fn item_finish(at: u32, before: op_item, item: op_item, after: op_item) {
    output[at] = scan_result(before, item, after);
}

@if(IN_CHUNKS) fn input_finish(total: op_item) {}

@if(!IN_CHUNKS) fn tile_finish(tile: u32, prefix: op_item, total: op_item) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        var run = op_combine(prefix, tile_before[row]);
        var four: array<output_item, 4>;
        @unroll for (var k = 0u; k < 4u; k++) {
            let next = op_combine(run, tile_items[row][k]);
            four[k] = scan_result(run, tile_items[row][k], next);
            run = next;
        }
        output_store_within(tile_quad(tile, row), four);
    }
}

// Writes four items to `output`, or those of them that are within the domain.
@if(!IN_CHUNKS) fn output_store_within(quad: u32, four: array<output_item, 4>) {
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
