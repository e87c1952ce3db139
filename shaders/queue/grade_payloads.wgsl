// Flags the popped jobs whose payloads cannot be copied whole, and counts the words of all.
if statuses[i] == DONE {
    if !is_in_arena(jobs[i]) {
        statuses[i] = BAD_PAYLOAD;
    } else if jobs[i].words > stride {
        statuses[i] = TRUNCATED;
    }
}
if i == 0u {
    let fits = item_count() <= 0xffffffffu / max(stride, 1u);
    payload_words[0] = select(0xffffffffu, item_count() * stride, fits);
}
