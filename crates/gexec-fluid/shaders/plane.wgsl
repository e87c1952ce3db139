// Draws a grid that is one cell deep face on, as large as fits.
let across = select(0u, 2u, grid.size.x == 1 && grid.size.z > 1);
let upward = select(1u, 2u, grid.size.y == 1 && across == 0u);
let cells = vec2f(vec2(grid.size[across], grid.size[upward]));
let size = vec2f(grid_size());
let zoom = max(cells.x / size.x, cells.y / size.y);
let point = 0.5 * cells + zoom * vec2(1.0, -1.0) * (vec2f(xy) + 0.5 - 0.5 * size);

var colour = vec3(0.0);
var solidity = 0.0;
for (var corner = 0u; corner < 4u; corner++) {
    let node = floor(point - 0.5) + vec2f(vec2(corner & 1u, corner >> 1u));
    let weights = 1.0 - abs(point - 0.5 - node);
    let place = vec2i(clamp(node, vec2(0.0), cells - 1.0));
    let cell = place.x * unit(across) + place.y * unit(upward);
    let seen = appearance(cell);
    colour += weights.x * weights.y * mix(seen.rgb, FLOOR, exp(-3.0 * seen.a));
    solidity += weights.x * weights.y * saturate(obstacles[index_of(cell)]);
}
let is_inside = all(point >= vec2(0.0)) && all(point <= cells);
colour = mix(colour, STONE, smoothstep(0.45, 0.55, solidity));
textureStore(image, xy, to_srgb(select(BACKDROP, colour, is_inside)));
