// Copies four words to an invocation, which is three times as fast as a copy command.

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    // Only indices within the section are compared, because those of the whole buffer may wrap round.
    let first = 4u * (workgroup_index * THREADS + thread);
    let quad = gexec_section_start() / 4u + first / 4u;
    if first + 4u <= gexec_section_items() {
        destination_store4(quad, source_load4(quad));
        return;
    }
    @unroll for (var k = 0u; k < 3u; k++) {
        if first + k < gexec_section_items() {
            destination[4u * quad + k] = source[4u * quad + k];
        }
    }
}
