// Each instance covers one pixel of a row, and later ones cover earlier ones.

struct Painted {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) value: vec4u,
}

override WIDTH: f32;

@vertex
fn place(@builtin(vertex_index) corner: u32, @builtin(instance_index) rank: u32, @location(0) pixel: u32, @location(1) id: u32) -> Painted {
    let unit = vec2f((f32(pixel) + f32(corner % 2u)) / WIDTH, f32(corner / 2u));
    return Painted(vec4f(2.0 * unit - 1.0, 0.0, 1.0), vec4u(id, rank, 0u, 0u));
}

@fragment
fn paint(painted: Painted) -> @location(0) vec4u {
    return painted.value;
}
