// Repeats an item of `PERIOD` words, four words to an invocation.

fn word_at(at: u32) -> u32 {
    let part = at % PERIOD;
    return pattern[part / 4u][part % 4u];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    // Only indices within the section are compared, because those of the whole buffer may wrap round.
    let first = 4u * (workgroup_index * THREADS + thread);
    let quad = gexec_section_start() / 4u + first / 4u;
    if first + 4u <= gexec_section_items() {
        let four = array(word_at(first), word_at(first + 1u), word_at(first + 2u), word_at(first + 3u));
        words_store4(quad, four);
        return;
    }
    @unroll for (var k = 0u; k < 3u; k++) {
        if first + k < gexec_section_items() {
            words[4u * quad + k] = word_at(first + k);
        }
    }
}
