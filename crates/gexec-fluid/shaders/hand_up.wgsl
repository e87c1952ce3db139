// Sets the equation of the parent of `cell`, and makes its first sweep, which starts from zero.
fn hand_up(cell: vec3i, sum: f32) {
    let parent = parent_of(cell);
    // The children are at hand here, which spares each level a dispatch.
    if loop_iteration() == 0u {
        parent_couplings[parent] = coarsened(vec3u(cell) / 2u);
    }
    parent_excess[parent] = sum;
    parent_potential[parent] = FIRST_WEIGHT * parent_couplings[parent].inverse * sum;
}
