// A point in clip space. Its depth is 1 on the near plane, and falls to 0 with distance.
fn project(point: vec3f) -> vec4f {
    let offset = point - camera.eye;
    let x = dot(offset, camera.right) * camera.zoom_x;
    let y = dot(offset, camera.up) * camera.zoom_y;
    return vec4(x, y, camera.near, dot(offset, camera.forward));
}
