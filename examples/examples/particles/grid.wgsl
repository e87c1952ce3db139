// The grid covers the cube above the basin. What lies outside it counts as in the nearest cell.

fn cell_of(position: vec3f, world: World) -> vec3u {
    let cell = (position + vec3(1.0, 0.0, 1.0)) / world.reach;
    return vec3u(clamp(cell, vec3(0.0), vec3(f32(world.cells_a_side - 1u))));
}

fn index_of(cell: vec3u, world: World) -> u32 {
    return cell.x + world.cells_a_side * (cell.y + world.cells_a_side * cell.z);
}

fn key_of(position: vec3f, world: World) -> u32 {
    return index_of(cell_of(position, world), world);
}
