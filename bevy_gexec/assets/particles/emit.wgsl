// The body of an `each` program, in which up to 1,024 invocations emit one particle each.
// 12,000 a second for at most four seconds stay within the capacity.
if f32(i) + 0.5 < 12000.0 * frame.dt {
    // The camera never rests, so its position gives each frame another seed.
    let dice = random(vec3(i, bitcast<vec2u>(frame.eye.xz)));
    // One jet is in the middle, and six lean outwards round it.
    let jet = u32(9.0 * fract(97.0 * dice.z));
    let outwards = vec3(cos(1.047 * f32(jet)), 0.0, sin(1.047 * f32(jet)));
    let aim = select(vec3(0.0, 9.2, 0.0), 2.3 * outwards + vec3(0.0, 6.0, 0.0), jet < 6u);
    let spray = 0.35 * sqrt(dice.y) * vec3(cos(6.283 * dice.x), dice.z, sin(6.283 * dice.x));
    let velocity = aim + select(2.0, 1.0, jet < 6u) * spray;
    let hue = select(-1.0, f32(jet) / 6.0, jet < 6u);
    // Each leaves at another moment of the frame.
    let position = fract(31.0 * dice.x) * frame.dt * velocity;
    particles_push(Particle(position, 2.0 + 1.9 * dice.z, velocity, hue));
}
