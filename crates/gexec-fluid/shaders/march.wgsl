// Marches one pixel's ray through the grid, front to back.
const STRIDE = 0.7;

let size = vec2f(grid_size());
let screen = (vec2f(xy) + 0.5 - 0.5 * size) / (0.5 * min(size.x, size.y));
let direction = normalize(look.forward + screen.x * look.right - screen.y * look.up);
let span = span_in_grid(look.eye, direction);

var colour = vec3(0.0);
var clear = 1.0;
var solidity = 0.0;
// Interleaved gradient noise (Jimenez, 2014) trades bands for fine grain.
let jitter = fract(52.9829189 * fract(dot(vec2f(xy), vec2(0.06711056, 0.00583715))));
var t = span.x + STRIDE * jitter;
var is_blocked = false;
for (; t < span.y && clear > 0.004; t += STRIDE) {
    let point = look.eye + t * direction;
    let here = matter_at(point);
    if here.y >= 0.5 {
        t -= STRIDE * (here.y - 0.5) / (here.y - solidity);
        is_blocked = true;
        break;
    }
    solidity = here.y;
    if here.x > 2e-4 {
        let absorbed = clear * (1.0 - exp(-STRIDE * here.x));
        let sent = textureSampleLevel(radiance, trilinear, point / vec3f(grid.size), 0.0).rgb;
        colour += absorbed / here.x * sent;
        clear -= absorbed;
    }
}
if is_blocked {
    colour += clear * obstacle_colour(look.eye + t * direction, direction);
} else {
    colour += clear * background(look.eye, direction);
}
textureStore(image, xy, to_srgb(tone_mapped(colour)));
