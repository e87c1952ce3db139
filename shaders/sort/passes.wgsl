// Chooses the round that this pass does.
//
// A round changes nothing if all keys have one digit in it. The passes write two buffers in turn,
// so they can be left out only in twos. Those come right after the first pass, and the last pass
// always runs, because only it writes the output in its final form.

const NO_ROUND = 0xffffffffu;

fn round_of_pass() -> u32 {
    @if(IS_SEGMENTED) return order.pass_index;
    @else {
        let varying_bits = vec2(counts[0] & counts[2], counts[1] & counts[3]);
        var needless_rounds = 0u;
        @unroll for (var round = 0u; round < 4u * KEY_WORDS; round++) {
            needless_rounds |= u32(((varying_bits[round / 4u] >> (8u * (round % 4u))) & 255u) == 0u) << round;
        }
        let all_rounds = (1u << order.rounds) - 1u;
        needless_rounds &= all_rounds;
        let left_out = min(countOneBits(needless_rounds), max(order.rounds, 2u) - 2u) & ~1u;
        var round = order.pass_index;
        if left_out > 0u {
            // Drops that many of the needless rounds, and then those that earlier passes have done.
            var rounds = all_rounds;
            for (var k = 0u; k < left_out; k++) {
                rounds ^= 1u << firstTrailingBit(needless_rounds & rounds);
            }
            for (var k = left_out; k < order.pass_index; k++) {
                rounds &= rounds - 1u;
            }
            let is_left_out = order.pass_index > 0u && order.pass_index <= left_out;
            round = select(firstTrailingBit(rounds), NO_ROUND, is_left_out);
        }
        return round;
    }
}
