// The loads of a kernel on `tiles.wgsl` whose segments start at item 0 and at each marked item.

fn tile_load(at: u32) -> op_item {
    return op_item(input[at], marks_at(at) | u32(at == 0u));
}

fn tile_load4(quad: u32) -> array<op_item, 4> {
    let values = input_load4(quad);
    let heads = marks_at_quad(quad);
    return array(
        op_item(values[0], heads[0] | u32(quad == 0u)),
        op_item(values[1], heads[1]),
        op_item(values[2], heads[2]),
        op_item(values[3], heads[3]),
    );
}

fn tile_begin(tile: u32) {}

fn tile_prepare(tile: u32) {}
