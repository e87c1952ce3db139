// The loads of a scan whose segments start at item 0 and at each marked item.

// Each segment starts from the identity, as a whole scan does: the least of a lone NaN is infinity.
fn segment_item(value: input_item, heads: u32) -> op_item {
    return op_item(op_combine_values(op_identity().value, value), heads);
}

fn tile_load(at: u32) -> op_item {
    return segment_item(input[at], marks_at(at) | u32(at == 0u));
}

@if(!IN_CHUNKS) fn tile_load4(quad: u32) -> array<op_item, 4> {
    let values = input_load4(quad);
    let heads = marks_at_quad(quad);
    return array(
        segment_item(values[0], heads[0] | u32(quad == 0u)),
        segment_item(values[1], heads[1]),
        segment_item(values[2], heads[2]),
        segment_item(values[3], heads[3]),
    );
}
