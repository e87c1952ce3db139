// An item is marked where its key in `marks` starts a run. A mark is 0 or 1.
//
// Given: the type `marks_key` of `MARKS_KEY_WORDS` words.

// By their bits, so that a NaN equals itself. Padding has no part in the words.
fn marks_differ(a: marks_key, b: marks_key) -> u32 {
    let a_words = marks_key_to_words(a);
    let b_words = marks_key_to_words(b);
    var difference = 0u;
    @unroll for (var w = 0u; w < MARKS_KEY_WORDS; w++) {
        difference |= a_words[w] ^ b_words[w];
    }
    return u32(difference != 0u);
}

fn marks_start_run(at: u32, key: marks_key) -> u32 {
    return marks_differ(marks[max(at, 1u) - 1u], key) | u32(at == 0u);
}

fn marks_at(at: u32) -> u32 {
    return marks_start_run(at, marks[at]);
}

fn marks_at_quad(quad: u32) -> array<u32, 4> {
    let four = marks_load4(quad);
    return array(
        marks_start_run(4u * quad, four[0]),
        marks_differ(four[0], four[1]),
        marks_differ(four[1], four[2]),
        marks_differ(four[2], four[3]),
    );
}
