// The distance from the eye to the screen, in heights of the screen.
const FOCAL_LENGTH = 2.0;

// The right, down and forward of the eye.
fn axes(world: World) -> mat3x3f {
    let right = normalize(cross(vec3(0.0, 1.0, 0.0), world.forward));
    return mat3x3(right, cross(right, world.forward), world.forward);
}

fn tile_at(pixel: vec2f, screen: Screen) -> vec2u {
    let within = vec2u(clamp(pixel, vec2(0.0), vec2f(screen.pixels - 1u)));
    return within * screen.tiles / screen.pixels;
}

// The first tile that a sprite touches, and how many it touches each way.
fn tiles_of(sprite: Sprite, screen: Screen) -> vec4u {
    let first = tile_at(sprite.centre - sprite.radius, screen);
    return vec4(first, tile_at(sprite.centre + sprite.radius, screen) + 1u - first);
}

fn tile_count(sprite: Sprite, screen: Screen) -> u32 {
    let tiles = tiles_of(sprite, screen);
    return tiles.z * tiles.w;
}

fn nth_tile(sprite: Sprite, n: u32, screen: Screen) -> u32 {
    let tiles = tiles_of(sprite, screen);
    return tiles.x + n % tiles.z + screen.tiles.x * (tiles.y + n / tiles.z);
}
