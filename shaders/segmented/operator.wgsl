// An operator within segments, as an associative operator on whole buffers. Of a stretch of items,
// `heads` counts those that start a segment, and `value` is the total from the last of them on.

fn op_combine_segments(a: op_item, b: op_item) -> op_item {
    var value = b.value;
    if b.heads == 0u {
        value = op_combine_values(a.value, b.value);
    }
    return op_item(value, a.heads + b.heads);
}
