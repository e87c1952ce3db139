// Rays through the grid, measured in cells.

fn matter_at(point: vec3f) -> vec2f {
    return textureSampleLevel(matter, trilinear, point / vec3f(grid.size), 0.0).xy;
}

// The distances at which a ray enters and leaves the grid. It misses if they are out of order.
fn span_in_grid(origin: vec3f, direction: vec3f) -> vec2f {
    let inverse = 1.0 / select(direction, vec3(1e-6), abs(direction) < vec3(1e-6));
    let a = -origin * inverse;
    let b = (vec3f(grid.size) - origin) * inverse;
    let near = min(a, b);
    let far = max(a, b);
    return vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
}

// The optical depth along a ray, up to `reach`, in steps that grow by `growth`.
fn depth_along(origin: vec3f, direction: vec3f, reach: f32, growth: f32) -> f32 {
    let span = span_in_grid(origin, direction);
    let end = min(span.y, reach);
    var depth = 0.0;
    var stride = 1.0;
    for (var t = span.x; t < end && depth < 12.0; t += stride) {
        stride *= growth;
        let part = min(stride, end - t);
        let here = matter_at(origin + (t + 0.5 * part) * direction);
        depth += part * (here.x + 1.5 * smoothstep(0.4, 0.9, here.y));
    }
    return depth;
}
