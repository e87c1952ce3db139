// What a ray ends on: an obstacle, the floor under the grid, or the backdrop.

fn obstacle_colour(point: vec3f, direction: vec3f) -> vec3f {
    var inward = 1e-4 * direction;
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        let offset = vec3f(unit(axis));
        inward[axis] += matter_at(point + offset).y - matter_at(point - offset).y;
    }
    let normal = -normalize(inward);
    let sun = SUN * exp(-0.6 * depth_along(point + 1.5 * normal, look.sun, 1e9, 1.06));
    let sky = SKY * (0.55 + 0.45 * normal.y);
    let highlight = pow(max(dot(normal, normalize(look.sun - direction)), 0.0), 60.0);
    let rim = pow(saturate(1.0 + dot(normal, direction)), 4.0);
    let matte = STONE * (0.5 * sun * max(dot(normal, look.sun), 0.0) + 0.6 * sky);
    return matte + 0.35 * highlight * sun + 0.4 * rim * sky;
}

fn background(eye: vec3f, direction: vec3f) -> vec3f {
    if direction.y > -1e-4 || eye.y < 0.0 {
        return BACKDROP;
    }
    let point = eye - direction * eye.y / direction.y;
    let away = (point.xz - 0.5 * vec2f(grid.size.xz)) / longest_side();
    let sun = SUN * max(look.sun.y, 0.0) * exp(-0.5 * depth_along(point, look.sun, 1e9, 1.03));
    return BACKDROP + FLOOR * (sun + SKY) * exp(-1.8 * dot(away, away));
}

// A filmic curve that keeps bright colours from clipping.
fn tone_mapped(light: vec3f) -> vec3f {
    return 1.0 - exp(-1.35 * light);
}
