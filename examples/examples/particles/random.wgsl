// Chris Wellons's `lowbias32`.
fn hash(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// A number within half of `average`, either way.
fn around(average: u32, seed: u32) -> u32 {
    return average - average / 2u + seed % (average / 2u * 2u + 1u);
}

// A point of the cube from -1 to 1.
fn jitter(seed: u32) -> vec3f {
    return vec3f((vec3(seed) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 511.5 - 1.0;
}
