let pixel = vec2f(xy) + 0.5;
let tile = tile_at(pixel, screen);
let range = tiles[tile.x + screen.tiles.x * tile.y];
var colour = vec3f();
var uncovered = 1.0;
for (var at = range.start; at < range.end && uncovered > 0.01; at++) {
    // Each sprite is shaded as a glossy ball.
    let sprite = sprites[at];
    let cover = saturate(sprite.radius - distance(pixel, sprite.centre));
    let across = (pixel - sprite.centre) / max(sprite.radius, 0.5);
    let normal = normalize(vec3(across, sqrt(saturate(1.0 - dot(across, across)))));
    let diffuse = saturate(dot(normal, vec3(-0.45, -0.6, 0.66)));
    let gloss = pow(max(dot(normal, vec3(-0.25, -0.33, 0.91)), 0.01), 40.0);
    colour += uncovered * cover * (sprite.colour * (0.1 + 1.5 * diffuse * diffuse) + 0.5 * gloss);
    uncovered *= 1.0 - cover;
}

// Behind them is the floor, lit round the basin.
let ray = axes(world) * vec3((pixel - 0.5 * vec2f(screen.pixels)) / f32(screen.pixels.y), FOCAL_LENGTH);
let out = length(world.eye.xz - ray.xz * world.eye.y / min(ray.y, -0.001));
let basin = 0.15 + 0.85 * smoothstep(0.95, 1.2, out);
colour += uncovered * (vec3(0.002, 0.003, 0.007) + vec3(0.05, 0.06, 0.1) * basin / (1.0 + out * out * out));
textureStore(picture, xy, vec4(pow(1.0 - exp(-1.4 * colour), vec3(1.0 / 2.2)), 1.0));
