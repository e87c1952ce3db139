// Reading the velocity.

fn velocity_by_index(component: u32, at: u32) -> f32 {
    if component == 0u {
        return velocity_x[at];
    } else if component == 1u {
        return velocity_y[at];
    }
    return velocity_z[at];
}

fn velocity_at(component: u32, cell: vec3i) -> f32 {
    return velocity_by_index(component, index_of(cell));
}

fn velocity_beside(component: u32, cell: vec3i, axis: u32, by: i32) -> f32 {
    let value = velocity_at(component, beside(cell, axis, by));
    return select(value, ghost(component, value, axis, by), leaves_grid(cell, axis, by));
}

fn centred_component(component: u32, cell: vec3i) -> f32 {
    return 0.5 * (velocity_at(component, cell) + velocity_beside(component, cell, component, 1));
}

fn centred_velocity(cell: vec3i) -> vec3f {
    return vec3(centred_component(0u, cell), centred_component(1u, cell), centred_component(2u, cell));
}

// How much a component changes over one cell along another axis.
fn shear(component: u32, cell: vec3i, axis: u32) -> f32 {
    var sum = 0.0;
    @unroll for (var side = 0u; side < 2u; side++) {
        let by = 2 * i32(side) - 1;
        let value = centred_component(component, beside(cell, axis, by));
        sum += f32(by) * select(value, ghost(component, value, axis, by), leaves_grid(cell, axis, by));
    }
    return 0.5 * sum;
}

fn curl_at(cell: vec3i) -> vec3f {
    let forward = vec3(shear(2u, cell, 1u), shear(0u, cell, 2u), shear(1u, cell, 0u));
    let backward = vec3(shear(1u, cell, 2u), shear(2u, cell, 0u), shear(0u, cell, 1u));
    return (forward - backward) / grid.cell_size;
}
