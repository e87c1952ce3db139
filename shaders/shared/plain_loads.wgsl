// The hooks of `rows.wgsl` and `chunks.wgsl` for a kernel that scans `input` as it is.

fn tile_load(at: u32) -> op_item {
    return input[at];
}

@if(!IN_CHUNKS) fn tile_load4(quad: u32) -> array<op_item, 4> {
    return input_load4(quad);
}
