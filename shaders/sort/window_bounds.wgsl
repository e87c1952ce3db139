// The bounds of the segments in two windows in a row. Positions count from the start of the first.

const HEAD_WORDS = 2u * WINDOW / 32u;
const SUMMARY_WORDS = (HEAD_WORDS + 31u) / 32u;
const NO_HEAD = 0xffffffffu;

struct head_word {
    // A bit for each of 32 positions, which is set where a segment starts.
    bits: u32,
    // The nearest such positions in earlier and in later words.
    before: u32,
    after: u32,
}

var<workgroup> head_words: array<head_word, HEAD_WORDS>;
// A bit for each of those words, which is set if any of its bits is.
var<workgroup> summary: array<atomic<u32>, SUMMARY_WORDS>;

// The lowest `count` bits.
fn low_bits(count: u32) -> u32 {
    return select((1u << (count % 32u)) - 1u, 0xffffffffu, count >= 32u);
}

// The last head before the positions of `word`, and the first one after them.
fn heads_round(word: u32) -> vec2u {
    var nearest = vec2(NO_HEAD);
    @unroll for (var part = 0u; part < SUMMARY_WORDS; part++) {
        let bits = atomicLoad(&summary[part]);
        let earlier = bits & low_bits(word - min(word, 32u * part));
        let later = bits & ~low_bits(word + 1u - min(word + 1u, 32u * part));
        nearest.x = select(32u * part + firstLeadingBit(earlier), nearest.x, earlier == 0u);
        nearest.y = min(nearest.y, select(32u * part + firstTrailingBit(later), NO_HEAD, later == 0u));
    }
    let words = min(nearest, vec2(HEAD_WORDS - 1u));
    let bits = vec2(firstLeadingBit(head_words[words.x].bits), firstTrailingBit(head_words[words.y].bits));
    return select(32u * words + bits, nearest, nearest == vec2(NO_HEAD));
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
    if workgroup_thread < SUMMARY_WORDS {
        atomicStore(&summary[workgroup_thread], 0u);
    }
    workgroupBarrier();
    if workgroup_thread < HEAD_WORDS && head_words[workgroup_thread].bits != 0u {
        atomicOr(&summary[workgroup_thread / 32u], 1u << (workgroup_thread % 32u));
    }
    workgroupBarrier();
    if workgroup_thread < HEAD_WORDS {
        let nearest = heads_round(workgroup_thread);
        head_words[workgroup_thread].before = nearest.x;
        head_words[workgroup_thread].after = nearest.y;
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
