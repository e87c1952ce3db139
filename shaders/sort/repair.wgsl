// Checks a tile that was ranked by atomics, and writes it again if it is out of order.
//
// The earlier rounds have sorted the input by the lower digits. So after this one the tile must
// ascend in those digits and its own, and bare keys that are equal in them may come in any order.
// A key of one word may also be followed by its index, which must then ascend among those.

// A bit for each row whose key is less than the one before it, in the words compared so far.
var<private> descents: u32;
// The same for the rows whose keys are equal to the one before.
var<private> ties: u32;
var<private> has_misplaced_padding: bool;

// Padding may have the same digits as a real key, so the order would not show that it took its slot.
fn check_padding(count: u32) {
    if count < TILE {
        @unroll for (var row = 0u; row < ROWS; row++) {
            has_misplaced_padding |= (position(row) < count) != (slots[row] < count);
        }
    }
}

fn position_before(row: u32) -> u32 {
    return select(position(row), max(position(row), 1u), row == 0u) - 1u;
}

// Compares word `w` of a staged key with that of the key before it. The low word comes first.
fn check_order(row: u32, w: u32, word: u32, round: u32) {
    let sorted_bits = min(8u * (round + 1u) - min(32u * w, 8u * (round + 1u)), 32u);
    let mask = select(0xffffffffu >> ((32u - sorted_bits) % 32u), 0u, sorted_bits == 0u);
    let earlier = (pool_get(position_before(row)) ^ order.flip[w]) & mask;
    let own = (word ^ order.flip[w]) & mask;
    if own < earlier {
        descents |= 1u << row;
    }
    if w > 0u && own > earlier {
        descents &= ~(1u << row);
    }
    @if(WORDS > KEY_WORDS) if own == earlier {
        ties |= 1u << row;
    }
}

fn check_index(row: u32, index: u32) {
    if index < pool_get(position_before(row)) {
        descents |= ties & (1u << row);
    }
}

// The digits' counts are right in any order, so the tile keeps its places in the output.
fn repair_if_unstable(first: u32, count: u32, round: u32, starts: array<u32, OWNED>) {
    if descents != 0u || has_misplaced_padding {
        cast_vote(1u);
    }
    if count_votes() != 0u {
        storageBarrier();
        clear_counters();
        workgroupBarrier();
        for (var row = 0u; row < ROWS; row++) {
            atomicAdd(&pool[counter_of(digit_of(padded_item(first, count, row), round))], 1u);
        }
        workgroupBarrier();
        start_counters(starts);
        for (var row = 0u; row < ROWS; row++) {
            var item = padded_item(first, count, row);
            @if(VALUE_WORDS > 0u) item[ITEM_WORDS] = values[first + min(position(row), count - 1u)];
            let digit = digit_of(item, round);
            let slot = take_rank(digit);
            if slot < count {
                store_item(bases[digit] + slot, item);
            }
        }
    }
}
