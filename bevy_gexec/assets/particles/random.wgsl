// Three numbers from 0 to 1, by the `pcg3d` hash of Jarzynski and Olano (2020).
fn random(seed: vec3u) -> vec3f {
    var state = seed * 1664525u + 1013904223u;
    for (var round = 0; round < 2; round++) {
        state.x += state.y * state.z;
        state.y += state.z * state.x;
        state.z += state.x * state.y;
        state ^= state >> vec3(16u);
    }
    return vec3f(state >> vec3(8u)) / 16777216.0;
}
