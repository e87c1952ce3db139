// The texture `coarser` at this invocation's texel, blurred over its neighbours.
fn tent(xy: vec2u) -> vec4f {
    let centre = (vec2f(xy) + 0.5) / vec2f(grid_size());
    let texel = 1.0 / vec2f(textureDimensions(coarser));
    var sum = vec4(0.0);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let weight = f32((2 - abs(x)) * (2 - abs(y))) / 16.0;
            sum += weight * textureSampleLevel(coarser, linear, centre + vec2f(vec2(x, y)) * texel, 0.0);
        }
    }
    return sum;
}
