// The sums are the squared residual, what of it is allowed (which only the first guess tells),
// the potential, and the live cells.
fn conclude(sum: vec4f) {
    @if(BEGINS) progress[0] = Progress(sum.y, 0.0, 0.0, 0.0);
    // A fluid that is coming to rest would take the sums below what an `f32` holds.
    done[0] = u32(sum.x <= progress[0].allowed + 1e-30);
    // Without an outlet, nothing fixes the level of the pressure.
    let is_sealed = all(max(grid.low_outlet, grid.high_outlet) < vec3(0));
    mean[0] = select(0.0, sum.z / max(sum.w, 1.0), is_sealed);
}
