// The entry point that moves items by marks which an earlier kernel has written to `ranks`. If it drops
// the unmarked items, it also sets the length of `output`.

// Past the end of the section, nothing is marked.
fn rank_in_tile(first: u32, word: u32) -> vec2u {
    let at = first / 32u + word;
    let last = (gexec_section_end() - 1u) / 32u;
    let rank = ranks[min(at, last)];
    return vec2(select(0u, rank.x, at <= last), rank.y);
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let first = gexec_section_start() + workgroup_index * 32u * WORKGROUP_THREADS;
    @if(KEEPS_UNMARKED) move_items(first, thread, marks_among(item_count()));
    @else if gexec_section_holds(ranks[gexec_section_start() / 32u].y) {
        move_items(first, thread, 0u);
        if workgroup_index == 0u && thread == 0u {
            output_set_len(marks_among(gexec_section_end()));
        }
    }
}
