// Turns the excess into the residual of the first guess. The terms are for `judge.wgsl`.
fn terms(at: u32, cell: vec3i) -> vec4f {
    let whole = excess[at];
    let left = residual(cell);
    let guess = potential[at];
    excess[at] = left;
    // However small the tolerance, the residual cannot fall below the rounding of its terms.
    let rounding = 1e-12 * (dot(whole, whole) + dot(left, left)) + 1e-14 * dot(guess, guess);
    let allowed = tolerance * tolerance * dot(whole, whole) + rounding;
    return vec4(dot(left, left), allowed, dot(guess, vec4(1.0)), dot(vec4f(is_live(links[at])), vec4(1.0)));
}
