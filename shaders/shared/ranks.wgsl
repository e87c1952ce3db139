// Marks as a rank for each 32 items: a bit for each of them, and the number of marks before them.

// The number of marks before item `at`, which `rank` covers.
fn marks_up_to(rank: vec2u, at: u32) -> u32 {
    return rank.y + countOneBits(rank.x & ((1u << (at % 32u)) - 1u));
}

fn is_marked(rank: vec2u, at: u32) -> bool {
    return (rank.x & (1u << (at % 32u))) != 0u;
}

// The number of marks among the first `items` items, from the buffer `ranks`.
@if(HAS_RANKS) fn marks_among(items: u32) -> u32 {
    var marks = 0u;
    if items > 0u {
        let rank = ranks[(items - 1u) / 32u];
        marks = marks_up_to(rank, items - 1u) + u32(is_marked(rank, items - 1u));
    }
    return marks;
}
