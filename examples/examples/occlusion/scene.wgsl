// The buildings, the ground and the sky.

struct Camera {
    eye: vec3f,
    near: f32,
    right: vec3f,
    zoom_x: f32,
    up: vec3f,
    zoom_y: f32,
    forward: vec3f,
    occluder_size: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;

const LOT = 22.0;
const BLOCK = 5.0 * LOT;
const SUN = normalize(vec3(-0.5, 0.04, 1.0));
const WINDOW = vec2(2.2, 3.3);

// Four random numbers from 0 to 1.
fn random(seed: u32, cell: vec2i) -> vec4f {
    var bits = seed ^ (u32(cell.x) * 0x9e3779b9u) ^ (u32(cell.y) * 0x85ebca6bu);
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return unpack4x8unorm(bits ^ (bits >> 16u));
}

// The sky without the disc of the sun.
fn sky(direction: vec3f) -> vec3f {
    let height = max(direction.y, 0.0);
    let sunward = max(dot(direction, SUN), 0.0);
    let horizon = mix(vec3(0.13, 0.075, 0.14), vec3(0.85, 0.27, 0.08), pow(sunward, 5.0));
    let above = mix(vec3(0.008, 0.02, 0.075), vec3(0.07, 0.075, 0.19), exp(-5.0 * height));
    return mix(above, horizon, exp(-8.0 * height)) + vec3(1.2, 0.6, 0.2) * pow(sunward, 220.0);
}

// `light` from `point` as it arrives through the haze.
fn hazed(light: vec3f, point: vec3f) -> vec3f {
    let offset = point - camera.eye;
    let haze = sky(normalize(vec3(offset.x, 0.0, offset.z)));
    return mix(haze, light, exp(-pow(length(offset) / 2600.0, 1.7)));
}

struct Surface {
    @builtin(position) @invariant clip: vec4f,
    @location(0) point: vec3f,
    @location(1) @interpolate(flat) normal: vec3f,
    @location(2) @interpolate(flat) low: vec3f,
    @location(3) @interpolate(flat) high: vec3f,
    @location(4) @interpolate(flat) seed: u32,
    @location(5) @interpolate(flat) crown: f32,
}

@vertex
fn place_building(
    @builtin(vertex_index) vertex: u32,
    @location(0) low: vec3f,
    @location(1) seed: u32,
    @location(2) high: vec3f,
    @location(3) crown: f32,
) -> Surface {
    // Six vertices make the face across one axis, on the side of the camera.
    let axes = (vec3(0u, 1u, 2u) + 3u - vertex / 6u) % 3u;
    let corner = vec3(vertex % 6u / 3u + vertex % 3u);
    let is_across = axes == vec3(0u);
    let faces_high = camera.eye > 0.5 * (low + high);
    let is_high = select((corner & axes) != vec3(0u), faces_high, is_across);
    let point = select(low, high, is_high);
    let normal = vec3f(is_across) * select(vec3(-1.0), vec3(1.0), faces_high);
    return Surface(project(point), point, normal, low, high, seed, crown);
}

// The light of the windows at `place` on a wall, in units of windows. `blur` is the size of a pixel.
fn windows(seed: u32, place: vec2f, blur: vec2f) -> vec3f {
    let building = random(seed, vec2(-1));
    let own = random(seed, vec2i(floor(place)));
    let floor_luck = random(seed, vec2(-2, i32(place.y))).x;
    let lit_share = 0.04 + 0.5 * building.x * building.x * building.x + 0.5 * step(0.93, floor_luck);
    let colour = mix(vec3(1.0, 0.5, 0.17), vec3(0.5, 0.75, 1.0), step(0.72, building.y));
    let half_size = vec2(mix(0.26, 0.5, building.z), 0.24);
    let within = saturate((half_size - abs(fract(place) - 0.5)) / blur + 0.5);
    let sharp = within.x * within.y * step(own.x, lit_share) * (0.2 + 1.6 * own.y * own.y);
    // Windows that are smaller than a pixel give their mean.
    let mean = 2.9 * half_size.x * half_size.y * lit_share;
    return 1.3 * colour * mix(sharp, mean, smoothstep(0.4, 1.2, max(blur.x, blur.y)));
}

@fragment
fn shade_building(surface: Surface) -> @location(0) vec4f {
    let point = surface.point;
    let normal = surface.normal;
    let size = surface.high - surface.low;
    let share = (point - surface.low) / size;
    let along = select(vec2(share.x, size.x), vec2(share.z, size.z), normal.x != 0.0);
    let place = vec2(along.x * round(along.y / WINDOW.x), point.y / WINDOW.y);
    let blur = max(fwidth(place), vec2(1e-3));
    let traits = random(surface.seed, vec2(-3));

    let view = normalize(point - camera.eye);
    let paint = mix(vec3(0.1, 0.12, 0.17), vec3(0.3, 0.27, 0.26), traits.x);
    let openness = mix(0.25, 1.0, smoothstep(0.0, 90.0, point.y));
    let sunlight = vec3(1.6, 0.55, 0.2) * max(dot(normal, SUN), 0.0) * smoothstep(40.0, 130.0, point.y);
    let gloss = 0.04 + 0.4 * pow(1.0 - abs(dot(view, normal)), 4.0);
    var light = paint * (vec3(0.07, 0.085, 0.17) * openness + sunlight);
    light += gloss * openness * sky(reflect(view, normal));
    if normal.y == 0.0 {
        let below_roof = surface.high.y - point.y;
        light += paint * vec3(1.1, 0.5, 0.17) * exp(-point.y / 7.0);
        light += windows(surface.seed, place, blur) * step(4.5, below_roof);
        let neon = mix(vec3(0.15, 2.6, 4.0), vec3(5.0, 0.3, 1.6), step(0.5, traits.y));
        light += surface.crown * neon * saturate((0.9 - abs(below_roof - 2.0)) / (WINDOW.y * blur.y) + 0.5);
    }
    return vec4(hazed(light, point), 1.0);
}

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

// One triangle that covers the picture, behind everything.
@vertex
fn place_background(@builtin(vertex_index) vertex: u32) -> Ray {
    let place = 4.0 * vec2f(vec2(vertex & 1u, vertex >> 1u)) - 1.0;
    let sideways = place.x / camera.zoom_x * camera.right + place.y / camera.zoom_y * camera.up;
    return Ray(vec4(place, 0.0, 1.0), camera.forward + sideways);
}

// The lamps and the trails of traffic on the streets that run along `place.y`.
fn street(place: vec2f) -> vec3f {
    let block = round(place.x / BLOCK);
    let across = place.x - BLOCK * block;
    let lamp = vec2(abs(across) - 9.0, place.y - LOT * round(place.y / LOT));
    var light = vec3(1.0, 0.45, 0.14) * 2.0 / (3.0 + dot(lamp, lamp));
    let lane = floor(across / 3.4);
    if abs(across) < 6.8 {
        let along = place.y / 30.0 + 0.37 * lane;
        let car = random(u32(i32(block)), vec2i(floor(vec2(lane, along))));
        let trail = step(0.35, car.x) * smoothstep(0.0, 0.3 + 0.4 * car.y, fract(along)) * step(fract(along), 0.8);
        let beams = exp(-pow(abs(abs(across - 3.4 * (lane + 0.5)) - 0.6) / 0.22, 2.0));
        light += trail * beams * select(vec3(4.0, 3.2, 2.2), vec3(5.0, 0.2, 0.1), across > 0.0);
    }
    return light;
}

@fragment
fn shade_background(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    if direction.y > -1e-4 {
        let disc = smoothstep(0.99978, 0.99984, dot(direction, SUN));
        return vec4(sky(direction) + vec3(60.0, 26.0, 8.0) * disc, 1.0);
    }
    let point = camera.eye - camera.eye.y / direction.y * direction;
    return vec4(hazed(vec3(0.012, 0.008, 0.008) + street(point.xz) + street(point.zx), point), 1.0);
}
