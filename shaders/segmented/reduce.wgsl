// Writes the total of each segment of `input` to `output`, on top of `loads.wgsl`. A total is what
// has been scanned when the next segment starts, or when the input ends.
//
// With `HAS_KEYS`, the marks are keys, and the first of each segment goes to `firsts`.
// With `HAS_OFFSETS`, they come from `offsets.wgsl` and say where each total belongs.

// `at` is where the next segment starts, or 0 for the end of the input.
fn segment_write(at: u32, run: op_item) {
    @if(HAS_OFFSETS) let segment = marks[at] - 1u;
    @else let segment = run.heads - 1u;
    if segment < output_capacity() {
        output[segment] = run.value;
    }
}

fn item_finish(at: u32, before: op_item, item: op_item, after: op_item) {
    if item.heads != 0u {
        if at > 0u {
            segment_write(at, before);
        }
        @if(HAS_KEYS) if before.heads < firsts_capacity() {
            firsts[before.heads] = marks[at];
        }
    }
}

fn input_finish(total: op_item) {
    if item_count() > 0u {
        segment_write(0u, total);
    }
    @if(SETS_LENGTH) output_set_len(total.heads);
    @if(HAS_KEYS) firsts_set_len(total.heads);
}

@if(!IN_CHUNKS) fn tile_finish(tile: u32, prefix: op_item, total: op_item) {
    @unroll for (var row = 0u; row < ROWS; row++) {
        var run = op_combine(prefix, tile_before[row]);
        @unroll for (var k = 0u; k < 4u; k++) {
            let next = op_combine(run, tile_items[row][k]);
            item_finish(4u * tile_quad(tile, row) + k, run, tile_items[row][k], next);
            run = next;
        }
    }
    if workgroup_thread == 0u && tile_is_last(tile) {
        input_finish(op_combine(prefix, total));
    }
}
