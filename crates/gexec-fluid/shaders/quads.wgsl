// The pressure solvers work on quads: four cells along x, in rows that are padded with dead cells.
// They solve for the potential, which is the pressure scaled so that the difference between two
// cells is a velocity. A cell's byte of `links` has a bit for each neighbour that it trades
// fluid with, in the order -x, +x, -y, +y, -z, +z, and is empty for solid cells and outlets.

fn quads_per_row() -> i32 {
    return (grid.size.x + 3) >> 2u;
}

fn quad_of(cell: vec3i) -> u32 {
    return u32((cell.x >> 2u) + quads_per_row() * (cell.y + grid.size.y * cell.z));
}

fn first_cell(quad: vec3u) -> vec3i {
    return vec3i(quad) * vec3(4, 1, 1);
}

fn has_link(word: u32, side: u32) -> vec4<bool> {
    return (vec4(word) & (vec4(1u, 0x100u, 0x10000u, 0x1000000u) << vec4(side))) != vec4(0u);
}

fn is_live(word: u32) -> vec4<bool> {
    return (vec4(word) & vec4(0xffu, 0xff00u, 0xff0000u, 0xff000000u)) != vec4(0u);
}
