// One stage of Runge-Kutta-Legendre super-time-stepping (Meyer, Balsara and Aslam, 2014), whose
// stable time step grows with the square of its stages. `other` holds the stage before
// `velocity`, and receives the one after it.
let cell = vec3i(xyz);
let earlier = select(vec3(other_x[i], other_y[i], other_z[i]), vec3(0.0), stage == 1u);
let momentum = f32(stage - 1u) / f32(stage);
var next: vec3f;
@unroll for (var axis = 0u; axis < 3u; axis++) {
    let own = velocity_at(axis, cell);
    let spread = (1.0 + momentum) * settings.diffusion_per_stage * laplacian(axis, cell);
    next[axis] = constrained(cell, axis, own + spread + momentum * (own - earlier[axis]));
}
other_x[i] = next.x;
other_y[i] = next.y;
other_z[i] = next.z;
