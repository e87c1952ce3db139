// Exposes for the mean stop of the texels, without the darkest fifth and the brightest twentieth.
var total = 0.0;
for (var bin = 0u; bin < BINS; bin++) {
    total += f32(counts[bin]);
}
let metered = vec2(0.2, 0.95) * total;
var below = 0.0;
var sum = 0.0;
for (var bin = 0u; bin < BINS; bin++) {
    let span = clamp(below + vec2(0.0, f32(counts[bin])), metered.xx, metered.yy);
    sum += (span.y - span.x) * mix(LEAST_STOP, MOST_STOP, (f32(bin) + 0.5) / f32(BINS));
    below += f32(counts[bin]);
}
exposure[0] = 0.065 / exp2(sum / (metered.y - metered.x));
