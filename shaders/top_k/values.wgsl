// Gathers a few items of an `input` that is too large for one binding. Each section looks through all
// `indices` for those that are its own.

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var at = workgroup_index * THREADS + thread; at < indices_len(); at += workgroup_count() * THREADS) {
        let index = indices[at];
        if gexec_section_start() <= index && index < gexec_section_end() {
            output[at] = input[index];
        }
    }
}
