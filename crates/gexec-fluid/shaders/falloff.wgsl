// 1 in the inner half of an emitter's radius, easing to 0 at its rim.
fn falloff(emitter: fluid_emitter, point: vec3f) -> f32 {
    let offset = select(point * grid.cell_size - emitter.centre, vec3(0.0), grid.size == vec3(1));
    return 1.0 - smoothstep(0.5, 1.0, length(offset) / emitter.radius);
}
