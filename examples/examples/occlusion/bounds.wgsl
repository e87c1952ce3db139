// What a building may cover of the picture, which runs from 0 to 1 along both axes.
struct Bounds {
    least: vec2f,
    most: vec2f,
    // The depth of its nearest corner.
    nearest: f32,
    is_in_view: bool,
}

fn bounds_of(building: Building) -> Bounds {
    var least = vec2(1e30);
    var most = vec2(-1e30);
    var distances = vec2(1e30, -1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let is_high = (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u);
        let clip = project(select(building.low, building.high, is_high));
        let place = 0.5 + vec2(0.5, -0.5) * clip.xy / max(clip.w, camera.near);
        least = min(least, place);
        most = max(most, place);
        distances = vec2(min(distances.x, clip.w), max(distances.y, clip.w));
    }
    // A building that crosses the near plane may cover anything.
    if distances.x <= camera.near {
        return Bounds(vec2(0.0), vec2(1.0), 1.0, distances.y > camera.near);
    }
    let is_in_view = all(least <= vec2(1.0)) && all(most >= vec2(0.0));
    return Bounds(saturate(least), saturate(most), camera.near / distances.x, is_in_view);
}

fn is_occluder(building: Building) -> bool {
    let distance = length(0.5 * (building.low + building.high) - camera.eye);
    return building.high.y > camera.occluder_size * distance && bounds_of(building).is_in_view;
}
