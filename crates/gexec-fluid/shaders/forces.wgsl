// Buoyancy, the weight of the smoke, a uniform acceleration, and drag towards the wind.
let cell = vec3i(xyz);
@unroll for (var axis = 0u; axis < 3u; axis++) {
    let other = index_of(beside(cell, axis, -1));
    let heat = 0.5 * (temperature[i] + temperature[other]);
    let density = 0.5 * (smoke[i].a + smoke[other].a);
    let push = settings.acceleration[axis] + heat * settings.buoyancy[axis] + density * settings.weight[axis];
    let pushed = velocity_at(axis, cell) + settings.time_step * push;
    store_velocity(axis, i, constrained(cell, axis, mix(pushed, settings.wind[axis], settings.wind_grip)));
}
