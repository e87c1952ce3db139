// The state of a radix select, which looks for the items of least rank.
//
// An item's rank is three words, most significant first: the high and the low word of its key's
// ordinal, and its index. A key of one word has zero as its low word. No two ranks are equal.
//
// Given: `BINS`, `DIGIT_BITS`, `FOUND`, which is the word that counts the candidates, and `COUNTS`,
// where the bins start. These are the other words of `state`, and all are zero at first.

// What the next sweep does.
const PHASE = 0u;
// How many of the leading bits of the last wanted rank are known.
const KNOWN_BITS = 1u;
// How many items have a rank whose leading bits are less than those.
const BEFORE = 2u;
// The three words of those bits, followed by zeros.
const PREFIX = 3u;

const COUNTING = 0u;
const COLLECTING = 1u;
const FINISHED = 2u;

// Where the next digit lies in word `known_bits / 32` of a rank. The last digit of a word starts
// with bits that are known already, which does no harm.
fn digit_shift(known_bits: u32) -> u32 {
    return max(32u - known_bits % 32u, DIGIT_BITS) - DIGIT_BITS;
}
