// The pressure equation on a coarse level, whose `grid` wraps: at a wall, the coupling is zero.
// With `PROLONGS`, the potential is seen with the parent level's correction added.

fn cell_potential(cell: vec3i) -> f32 {
    @if(PROLONGS) return potential[index_of(cell)] + parent_potential[parent_of(cell)];
    @else return potential[index_of(cell)];
}

fn residual(cell: vec3i) -> f32 {
    let own = cell_potential(cell);
    let coupling = couplings[index_of(cell)];
    var sum = excess[index_of(cell)] - coupling.leak * own;
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        sum += coupling.low[axis] * (cell_potential(beside(cell, axis, -1)) - own);
        sum += coupling.high[axis] * (cell_potential(beside(cell, axis, 1)) - own);
    }
    return sum;
}
