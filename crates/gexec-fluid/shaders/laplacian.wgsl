// The velocity's second differences, summed over the axes.
fn laplacian(component: u32, cell: vec3i) -> f32 {
    let own = velocity_at(component, cell);
    var sum = 0.0;
    @unroll for (var side = 0u; side < 6u; side++) {
        let axis = side / 2u;
        let by = 2 * i32(side % 2u) - 1;
        let next = beside(cell, axis, by);
        // Between two solid cells, the face is half a cell inside the obstacle.
        let is_buried = is_solid(next) & is_solid(beside(next, component, -1));
        sum += select(velocity_beside(component, cell, axis, by), -own, is_buried) - own;
    }
    return sum;
}
