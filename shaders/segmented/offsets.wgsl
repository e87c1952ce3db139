// Marks the item after segment `i` with `i + 1`. Item 0 starts a segment anyway, so its mark
// stands for the end of the input. An empty segment marks nothing, and keeps the identity.
let start = offsets[i];
let end = offsets[i + 1u];
if i < output_capacity() {
    output[i] = op_identity();
}
if start > end || end > marks_len() {
    atomicStore(&is_disordered[0], 1u);
    return;
}
if start < end {
    marks[end % marks_len()] = i + 1u;
}
// The items before the first offset are a segment whose total has no place.
if i == 0u && 0u < start && start < marks_len() {
    marks[start] = 0xffffffffu;
}
