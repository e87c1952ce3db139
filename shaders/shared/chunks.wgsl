// The entry point that takes the place of `tiles.wgsl` for items too wide for registers.
//
// Each invocation scans a chunk of `CHUNK` consecutive items by itself. There is no workgroup
// memory and one call of the operator, so the code stays small however wide an item is. The kernel
// supplies:
//
//   tile_load(at)                          the item to scan
//   item_finish(at, before, item, after)   what to do with the totals before and after an item
//   input_finish(total)                    the rest; it is called for an empty input too

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let chunks = max((item_count() + CHUNK - 1u) / CHUNK, 1u);
    let chunk = gexec_section_start() / CHUNK + workgroup_index * WORKGROUP_THREADS + thread;
    if chunk >= chunks {
        return;
    }
    var run = op_identity();
    @if(MODE == OFFSETS) run = totals[chunk];
    let end = min((chunk + 1u) * CHUNK, item_count());
    for (var at = chunk * CHUNK; at < end; at++) {
        let item = tile_load(at);
        let next = op_combine(run, item);
        @if(MODE != TOTALS) item_finish(at, run, item, next);
        run = next;
    }
    @if(MODE == TOTALS) totals[chunk] = run;
    if chunk == chunks - 1u {
        @if(MODE == TOTALS) totals_set_len(chunks);
        @else input_finish(run);
    }
}
