// From an item to the digits of its key, which is its first `KEY_WORDS` words, low word first.
//
// `order.flip` holds the bits that make keys compare as unsigned in the direction asked for, and
// `order.bits` how many of them count.

const DIGITS = 256u;
// `counts` starts with the bits that are set in some key, and then those that are clear in some key.
const COUNTS_HEAD = 32u;

// The words of an item, and then those of its value.
alias sort_words = array<u32, ITEM_WORDS + VALUE_WORDS>;

// Makes a negative float compare as a signed integer does. It is its own inverse.
fn mirrored(item: sort_words) -> sort_words {
    var words = item;
    @if(IS_FLOAT) {
        let sign = bitcast<u32>(bitcast<i32>(words[KEY_WORDS - 1u]) >> 31u);
        words[KEY_WORDS - 1u] ^= sign >> 1u;
        @if(KEY_WORDS == 2u) words[0] ^= sign;
    }
    return words;
}

// The mirrored words of `item`, with room for its value.
fn words_of(item: sort_item) -> sort_words {
    let item_words = sort_item_to_words(item);
    var words: sort_words;
    @unroll for (var w = 0u; w < ITEM_WORDS; w++) {
        words[w] = item_words[w];
    }
    return mirrored(words);
}

fn digit_of(words: sort_words, round: u32) -> u32 {
    var word = words[0];
    var flip = order.flip.x;
    @if(KEY_WORDS == 2u) {
        word = select(word, words[1], round >= 4u);
        flip = select(flip, order.flip.y, round >= 4u);
    }
    let shift = 8u * (round % 4u);
    let mask = ((1u << min(order.bits - 8u * round, 8u)) - 1u) & (DIGITS - 1u);
    return ((word >> shift) ^ (flip >> shift)) & mask;
}
