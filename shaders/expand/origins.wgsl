// Finds the item that each output comes from. `sorted` holds where the outputs of each item end.
//
// Workgroups share the outputs evenly, however uneven the counts are. Each first finds the items
// of its first and last output, so that the searches between them are short and stay in the cache.
//
// Given: `emit(at, item, rank)`, which writes output `at`.

var<workgroup> bounds: array<u32, 2>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let first = workgroup_index * THREADS * ROWS;
    let end = min(first + THREADS * ROWS, item_count());
    if thread < 2u {
        bounds[thread] = sorted_search(select(first + 1u, end, thread == 1u), 0u, sorted_len());
    }
    workgroupBarrier();
    var item = bounds[0];
    for (var at = first + thread; at < end; at += THREADS) {
        item = sorted_search(at + 1u, item, bounds[1]);
        emit(at, item, at - select(0u, sorted[max(item, 1u) - 1u], item > 0u));
    }
}
