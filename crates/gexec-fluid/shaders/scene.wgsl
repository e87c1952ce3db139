// The lights and the materials, in linear RGB.
const SUN = vec3(2.3, 2.05, 1.75);
const SKY = vec3(0.3, 0.38, 0.55);
const STONE = vec3(0.42, 0.43, 0.46);
const FLOOR = vec3(0.03, 0.034, 0.046);
const BACKDROP = vec3(0.008, 0.01, 0.018);

fn to_srgb(linear: vec3f) -> vec4f {
    let c = saturate(linear);
    return vec4(select(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, 12.92 * c, c < vec3(0.0031308)), 1.0);
}

fn longest_side() -> f32 {
    return f32(max(grid.size.x, max(grid.size.y, grid.size.z)));
}
