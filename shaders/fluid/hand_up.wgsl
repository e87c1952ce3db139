// Sets a parent's equation, and makes its first sweep, which starts from zero.
fn hand_up(parent: u32, sum: f32) {
    parent_excess[parent] = sum;
    parent_potential[parent] = FIRST_WEIGHT * parent_couplings[parent].inverse * sum;
}
