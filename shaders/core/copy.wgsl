// Copies four words to an invocation, which is three times as fast as a copy command.

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let quad = workgroup_index * THREADS + thread;
    let first = 4u * quad;
    if first + 4u <= item_count() {
        destination_store4(quad, source_load4(quad));
        return;
    }
    @unroll for (var k = 0u; k < 3u; k++) {
        if first + k < item_count() {
            destination[first + k] = source[first + k];
        }
    }
}
