// Sets the closed faces, and empties solid cells.
let cell = vec3i(xyz);
@unroll for (var axis = 0u; axis < 3u; axis++) {
    if is_closed(cell, axis) {
        store_velocity(axis, i, prescribed(cell, axis));
    } else if leaves_grid(cell, axis, -1) {
        // The outer face of an outlet follows the inner one, which this pass writes only if closed.
        store_velocity(axis, i, flow_across(cell + unit(axis), axis));
    }
}
if is_solid(cell) {
    smoke[i] = vec4(0.0);
    temperature[i] = 0.0;
}
