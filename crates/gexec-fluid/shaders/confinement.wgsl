// Vorticity confinement (Fedkiw, Stam and Jensen, Visual Simulation of Smoke, 2001): spins the
// fluid round the nearest peak of vorticity.
let cell = vec3i(xyz);
var uphill: vec3f;
@unroll for (var axis = 0u; axis < 3u; axis++) {
    uphill[axis] = curl[index_of(beside(cell, axis, 1))].w - curl[index_of(beside(cell, axis, -1))].w;
}
// Where the vorticity is level, rounding must not choose a direction.
let direction = uphill / (length(uphill) + 1e-3 * curl[i].w + 1e-20);
force[i] = vec4(settings.confinement * grid.cell_size * cross(direction, curl[i].xyz), 0.0);
