// An operator within segments, as an associative operator on whole buffers. Of a stretch of items,
// `value` is the total from the last start of a segment on, and `heads` is the first number that is
// not zero, which each such start has. `op_fault` wins over all other numbers.

const op_fault = 0xffffffffu;

fn op_combine_segments(a: op_item, b: op_item) -> op_item {
    var value = b.value;
    if b.heads == 0u {
        value = op_combine_values(a.value, b.value);
    }
    return op_item(value, select(a.heads, b.heads, (a.heads == 0u) | (b.heads == op_fault)));
}
