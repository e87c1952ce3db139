// Applies a force that is given at the centres of the cells.
let cell = vec3i(xyz);
@unroll for (var axis = 0u; axis < 3u; axis++) {
    let push = 0.5 * (force[i][axis] + force[index_of(beside(cell, axis, -1))][axis]);
    store_velocity(axis, i, constrained(cell, axis, velocity_at(axis, cell) + settings.time_step * push));
}
