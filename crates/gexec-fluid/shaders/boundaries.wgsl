// Sets the closed faces, and empties solid cells.
let cell = vec3i(xyz);
@unroll for (var axis = 0u; axis < 3u; axis++) {
    if is_closed(cell, axis) {
        store_velocity(axis, i, prescribed(cell, axis));
    } else if leaves_grid(cell, axis, -1) {
        // The outer face of an outlet passes on what leaves across the inner one, which this pass
        // writes only if it is closed.
        store_velocity(axis, i, min(flow_across(cell + unit(axis), axis), 0.0));
    }
}
// Naming item `i` has gexec check that there is one for every cell.
if obstacles[i] >= SOLID {
    smoke[i] = vec4(0.0);
    temperature[i] = 0.0;
}
