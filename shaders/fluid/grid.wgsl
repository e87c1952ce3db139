// The staggered grid. Each cell holds the velocity across its three low faces. An axis that is
// one cell deep wraps round to itself, so nothing varies along it. Fields 0 to 2 are the
// components of the velocity, and field 3 is anything held at the centres of the cells.

fn unit(axis: u32) -> vec3i {
    return vec3i(vec3(axis) == vec3(0u, 1u, 2u));
}

fn index_of(cell: vec3i) -> u32 {
    return u32(cell.x + grid.size.x * (cell.y + grid.size.y * cell.z));
}

// Whether a step `by` -1 or 1 from `cell` crosses a side that does not wrap.
fn leaves_grid(cell: vec3i, axis: u32, by: i32) -> bool {
    return grid.wraps[axis] == 0u && cell[axis] == select(grid.size[axis] - 1, 0, by < 0);
}

// The next cell, or `cell` itself where that step leaves the grid.
fn beside(cell: vec3i, axis: u32, by: i32) -> vec3i {
    let last = grid.size[axis] - 1;
    let wrapped = select(0, -by * last, grid.wraps[axis] != 0u);
    return cell + unit(axis) * select(by, wrapped, cell[axis] == select(last, 0, by < 0));
}

// What a field would be one cell past a side, if it is `inside` next to that side.
fn ghost(field: u32, inside: f32, axis: u32, by: i32) -> f32 {
    let edges = grid.edges[field];
    if by < 0 {
        return mix(inside, edges.low_value[axis], edges.low_pull[axis]);
    }
    return mix(inside, edges.high_value[axis], edges.high_pull[axis]);
}

// Whether `cell` is in the layer along an outflow side, whose pressure is zero.
fn is_outlet(cell: vec3i) -> bool {
    return any(cell == grid.low_outlet) || any(cell == grid.high_outlet);
}
