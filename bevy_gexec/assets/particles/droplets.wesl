// The material, which reads the two buffers that the plan writes.
import bevy_pbr::render::mesh_view_bindings::view;

struct Particle {
    position: vec3f,
    life: f32,
    velocity: vec3f,
    hue: f32,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<storage> particles: array<Particle>;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var<storage> count: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn vertex(@location(0) corner_and_index: vec3f) -> Corner {
    let offset = corner_and_index.xy;
    let index = u32(corner_and_index.z);
    if index >= count[0] {
        return Corner(vec4(0.0, 0.0, 0.0, 1.0), offset, vec4(0.0));
    }
    let particle = particles[index];
    let position = vec4(particle.position, 1.0) + view.world_from_view * vec4(0.035 * offset, 0.0, 0.0);
    let rainbow = 0.52 + 0.48 * cos(6.283 * (particle.hue + vec3(0.0, 0.33, 0.67)));
    let colour = select(rainbow * rainbow, vec3(0.6, 0.8, 1.0), particle.hue < 0.0);
    return Corner(view.clip_from_world * position, offset, vec4(colour, 0.8 * saturate(particle.life)));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let cover = 1.0 - smoothstep(0.3, 1.0, length(corner.offset));
    return vec4(corner.colour.rgb, cover * corner.colour.a);
}
