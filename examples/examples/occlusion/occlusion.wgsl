// It is false only if the depth pass has drawn something nearer at each texel that the building may
// cover. `farthest` is the pyramid of those depths.
fn may_be_seen(building: Building) -> bool {
    let bounds = bounds_of(building);
    if !bounds.is_in_view {
        return false;
    }
    // At this level the bounds are at most four texels across.
    let span = (bounds.most - bounds.least) * vec2f(textureDimensions(farthest));
    let wanted = u32(ceil(log2(max(max(span.x, span.y) / 4.0, 1.0))));
    let level = min(wanted, textureNumLevels(farthest) - 1u);
    // On lavapipe, `textureDimensions` takes one invocation's level for all of its subgroup.
    let size = max(textureDimensions(farthest) >> vec2(level), vec2(1u));
    let first = min(vec2u(bounds.least * vec2f(size)), size - 1u);
    let last = min(vec2u(bounds.most * vec2f(size)), size - 1u);
    var depth = 1.0;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            depth = min(depth, textureLoad(farthest, vec2(x, y), level).r);
        }
    }
    // The margin is for the rounding of depths by the rasteriser.
    return 1.01 * bounds.nearest >= depth;
}
