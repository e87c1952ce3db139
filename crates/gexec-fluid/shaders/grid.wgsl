// The staggered grid. Each cell holds the velocity across its three low faces. An axis that is
// one cell deep wraps round to itself, so nothing varies along it. Fields 0 to 2 are the
// components of the velocity, and field 3 is anything held at the centres of the cells.

fn unit(axis: u32) -> vec3i {
    return vec3i(vec3(axis) == vec3(0u, 1u, 2u));
}

fn index_of(cell: vec3i) -> u32 {
    return u32(cell.x + grid.size.x * (cell.y + grid.size.y * cell.z));
}

// Where the multigrid level above this grid keeps the cell that holds `cell`.
fn parent_of(cell: vec3i) -> u32 {
    let size = (grid.size + 1) >> vec3(1u);
    let parent = cell >> vec3(1u);
    return u32(parent.x + size.x * (parent.y + size.y * parent.z));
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

// One of the eight cells of this grid within a cell of the multigrid level above it.
fn child(parent: vec3u, k: u32) -> vec3i {
    return vec3i(2u * parent + ((vec3(k) >> vec3(0u, 1u, 2u)) & vec3(1u)));
}
