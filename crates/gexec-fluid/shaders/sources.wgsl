// Fades the smoke and the heat, then lets each emitter add its own and blow.
let cell = vec3i(xyz);
let centre = vec3f(cell) + 0.5;
var new_smoke = smoke[i] * settings.smoke_kept;
var new_temperature = temperature[i] * settings.heat_kept;
for (var k = 0u; k < settings.emitter_count; k++) {
    let emitter = settings.emitters[k];
    let dose = select(falloff(emitter, centre) * settings.time_step, 0.0, is_solid(cell));
    new_smoke += dose * emitter.density * vec4(emitter.dye, 1.0);
    new_temperature += dose * emitter.heat;
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        let grip = emitter.blows * falloff(emitter, centre - 0.5 * vec3f(unit(axis)));
        if grip > 0.0 {
            let blown = mix(velocity_at(axis, cell), emitter.velocity[axis], grip);
            store_velocity(axis, i, constrained(cell, axis, blown));
        }
    }
}
smoke[i] = new_smoke;
temperature[i] = new_temperature;
