// The entry point that moves items by marks which an earlier kernel has written to `ranks`.

// Past the end of the input, nothing is marked.
fn rank_in_tile(tile: u32, word: u32) -> vec2u {
    let at = tile * WORKGROUP_THREADS + word;
    let last = (item_count() - 1u) / 32u;
    let rank = ranks[min(at, last)];
    return vec2(select(0u, rank.x, at <= last), rank.y);
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    move_items(workgroup_index, thread, marks_among(item_count()));
}
