// Subtracts the gradient of the potential, and keeps the pressure for the next step.
let cell = vec3i(xyz);
let own = potential[quad_of(cell)][cell.x & 3];
@unroll for (var axis = 0u; axis < 3u; axis++) {
    let other = beside(cell, axis, -1);
    let rise = own - potential[quad_of(other)][other.x & 3];
    store_velocity(axis, i, constrained(cell, axis, velocity_at(axis, cell) - rise));
}
pressure[i] = select(own - mean[0], 0.0, is_solid(cell)) * grid.cell_size / settings.time_step;
