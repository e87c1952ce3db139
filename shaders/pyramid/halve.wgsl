// One texel of a mip level, from the texels of the level `finer` that it covers.
//
// Along an even side it covers two. An odd side of 2n + 1 texels is spread over n, so each of those
// covers one whole texel and parts of its two neighbours.

fn covered(at: vec2u, layer: u32) -> Texel {
    // A side of one texel is not halved.
    let within = min(at, textureDimensions(finer) - 1u);
    @if(IS_LAYERED) {
        return textureLoad(finer, within, layer, 0);
    } @else {
        return textureLoad(finer, within, 0);
    }
}

fn of_two(a: Texel, b: Texel) -> Texel {
    @if(IS_MEAN) {
        return 0.5 * a + 0.5 * b;
    } @else @if(IS_MINIMUM) {
        return min(a, b);
    } @else {
        return max(a, b);
    }
}

// `at` is the place of the new texel along an odd `side`.
fn of_three(a: Texel, b: Texel, c: Texel, at: u32, side: u32) -> Texel {
    @if(IS_MEAN) {
        let shares = vec3f(vec3(side / 2u - at, side / 2u, at + 1u)) / f32(side);
        return shares.x * a + shares.y * b + shares.z * c;
    } @else {
        return of_two(of_two(a, b), c);
    }
}

fn covers_three(side: u32) -> bool {
    return side % 2u == 1u && side > 1u;
}

// The part of row `y` of `finer` that column `x` of the new level covers.
fn of_row(x: u32, y: u32, layer: u32) -> Texel {
    let width = textureDimensions(finer).x;
    let a = covered(vec2(2u * x, y), layer);
    let b = covered(vec2(2u * x + 1u, y), layer);
    if covers_three(width) {
        return of_three(a, b, covered(vec2(2u * x + 2u, y), layer), x, width);
    }
    return of_two(a, b);
}

fn halved(at: vec2u, layer: u32) -> Texel {
    let height = textureDimensions(finer).y;
    let a = of_row(at.x, 2u * at.y, layer);
    let b = of_row(at.x, 2u * at.y + 1u, layer);
    if covers_three(height) {
        return of_three(a, b, of_row(at.x, 2u * at.y + 2u, layer), at.y, height);
    }
    return of_two(a, b);
}
