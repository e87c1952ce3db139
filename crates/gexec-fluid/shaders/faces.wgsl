// Faces that walls and obstacles close, and the flow across the faces of a cell.

const SOLID = 0.5;

fn is_solid(cell: vec3i) -> bool {
    return obstacles[index_of(cell)] >= SOLID;
}

// Whether the velocity across the low face of `cell` is prescribed.
fn is_closed(cell: vec3i, axis: u32) -> bool {
    let is_wall = leaves_grid(cell, axis, -1) && grid.low_outlet[axis] != 0;
    return is_wall | (grid.size[axis] == 1) | is_solid(cell) | is_solid(beside(cell, axis, -1));
}

fn prescribed(cell: vec3i, axis: u32) -> f32 {
    return select(0.0, grid.edges[axis].low_value[axis], cell[axis] == 0 && !is_solid(cell));
}

// `value` for an open face, and else what is prescribed.
fn constrained(cell: vec3i, axis: u32, value: f32) -> f32 {
    return select(value, prescribed(cell, axis), is_closed(cell, axis));
}

fn flow_across(cell: vec3i, axis: u32) -> f32 {
    return constrained(cell, axis, velocity_at(axis, cell));
}

// The sum of the velocities out of `cell`, or zero where the fluid need not balance.
fn net_outflow(cell: vec3i) -> f32 {
    var sum = 0.0;
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        let inner = flow_across(beside(cell, axis, 1), axis);
        let high = select(inner, grid.edges[axis].high_value[axis], leaves_grid(cell, axis, 1));
        sum += high - flow_across(cell, axis);
    }
    return select(sum, 0.0, is_solid(cell) | is_outlet(cell));
}
