// What the chosen field looks like.

fn ramp(t: f32, low: vec3f, middle: vec3f, high: vec3f) -> vec3f {
    return mix(mix(low, middle, saturate(2.0 * t)), high, saturate(2.0 * t - 1.0));
}

// The colour of a cell, and how thick it is: 1 where the field is at the view's scale.
fn appearance(cell: vec3i) -> vec4f {
    let at = index_of(cell);
    var value: f32;
    switch look.field {
        case DYE, DENSITY: {
            let held = max(smoke[at], vec4(0.0));
            let dye = saturate(held.rgb / max(held.a, 1e-12));
            return vec4(select(vec3(0.9), dye, look.field == DYE), held.a / look.scale);
        }
        case TEMPERATURE: { value = temperature[at]; }
        case SPEED: { value = length(centred_velocity(cell)); }
        case VORTICITY: { value = length(curl_at(cell)); }
        default: { value = pressure[at]; }
    }
    let t = min(abs(value) / look.scale, 2.0);
    let warm = ramp(t, vec3(0.25, 0.01, 0.2), vec3(1.0, 0.16, 0.02), vec3(1.0, 0.85, 0.4));
    let cool = ramp(t, vec3(0.03, 0.02, 0.4), vec3(0.02, 0.4, 1.0), vec3(0.6, 1.0, 0.95));
    return vec4(select(warm, cool, value < 0.0 || look.field == SPEED), t * t);
}
