// The bounds of the segments in two windows in a row. Positions count from the start of the first.

const HEAD_WORDS = 2u * WINDOW / 32u;
const NO_HEAD = 0xffffffffu;

struct head_word {
    // A bit for each of 32 positions, which is set where a segment starts.
    bits: u32,
    // The nearest such positions in earlier and in later words.
    before: u32,
    after: u32,
}

var<workgroup> head_words: array<head_word, HEAD_WORDS>;

// The lowest `count` bits.
fn low_bits(count: u32) -> u32 {
    return select((1u << (count % 32u)) - 1u, 0xffffffffu, count >= 32u);
}

// Each item outside the offsets is a segment of its own, and so is each position past the items.
fn load_heads(first: u32) {
    if workgroup_thread < HEAD_WORDS {
        var covered = vec2(0u);
        if offsets_len() > 0u {
            covered = min(vec2(offsets[0], offsets[offsets_len() - 1u]), vec2(item_count()));
        }
        let at = first + 32u * workgroup_thread;
        let within = covered - min(covered, vec2(at));
        let bits = heads[min(at / 32u, heads_capacity() - 1u)];
        head_words[workgroup_thread].bits = bits | low_bits(within.x) | ~low_bits(within.y);
    }
    workgroupBarrier();
    if workgroup_thread < HEAD_WORDS {
        var before = NO_HEAD;
        for (var word = workgroup_thread; word > 0u && before == NO_HEAD; word--) {
            let bits = head_words[word - 1u].bits;
            before = select(32u * (word - 1u) + firstLeadingBit(bits), NO_HEAD, bits == 0u);
        }
        var after = NO_HEAD;
        for (var word = workgroup_thread + 1u; word < HEAD_WORDS && after == NO_HEAD; word++) {
            let bits = head_words[word].bits;
            after = select(32u * word + firstTrailingBit(bits), NO_HEAD, bits == 0u);
        }
        head_words[workgroup_thread].before = before;
        head_words[workgroup_thread].after = after;
    }
    workgroupBarrier();
}

// The start and the end of the segment that holds `position`. Either is `NO_HEAD` if it is outside.
fn segment_at(position: u32) -> vec2u {
    let word = head_words[position / 32u];
    let up_to = 0xffffffffu >> (31u - position % 32u);
    let first = position & ~31u;
    return vec2(
        select(first + firstLeadingBit(word.bits & up_to), word.before, (word.bits & up_to) == 0u),
        select(first + firstTrailingBit(word.bits & ~up_to), word.after, (word.bits & ~up_to) == 0u),
    );
}

// The positions of the segments that lie within the first window.
fn inner_segments() -> vec2u {
    let leading = segment_at(0u);
    let start = select(leading.y, 0u, leading.x == 0u);
    return select(vec2(0u), vec2(start, segment_at(WINDOW).x), start < WINDOW);
}

// The positions of the segment that starts in the first window and ends in the second, if it is short.
fn straddling_segment() -> vec2u {
    let segment = segment_at(WINDOW);
    return select(vec2(0u), segment, segment.x < WINDOW && segment.y - segment.x <= WINDOW);
}
