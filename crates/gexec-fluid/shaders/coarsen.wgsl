// The couplings of a parent from those of its children, which are quads if `FROM_QUADS`. A face
// couples by its open area over the distance between the centres, so obstacles carry through to
// every level.

// Outlets are nearer than neighbours, and not along every axis do they recede as cells grow.
const LEAK_KEPT = select(0.7, 1.0, FROM_QUADS);

fn coarsened(parent: vec3u) -> Couplings {
    var sum: Couplings;
    @unroll for (var k = 0u; k < 8u; k++) {
        let cell = child(parent, k);
        if all(cell < grid.size) {
            var own: Couplings;
            @if(FROM_QUADS) {
                let bits = links[quad_of(cell)] >> (8u * u32(cell.x & 3));
                let open_low = vec3f((vec3(bits) >> vec3(0u, 2u, 4u)) & vec3(1u));
                let open_high = vec3f((vec3(bits) >> vec3(1u, 3u, 5u)) & vec3(1u));
                own.low = select(open_low, vec3(0.0), (cell == vec3(1)) & (grid.low_outlet == vec3(0)));
                own.high = select(open_high, vec3(0.0), cell + 1 == grid.high_outlet);
                own.leak = dot(open_low - own.low + open_high - own.high, vec3(1.0));
            } @else {
                own = couplings[index_of(cell)];
            }
            let is_odd = (cell & vec3(1)) == vec3(1);
            sum.low += select(own.low, vec3(0.0), is_odd);
            sum.high += select(vec3(0.0), own.high, is_odd | (cell == grid.size - 1));
            sum.leak += own.leak;
        }
    }
    // A cell that wraps round to itself has nothing to trade.
    let kept = select(vec3(0.5), vec3(0.0), grid.size <= vec3(2));
    let diagonal = dot(kept, sum.low + sum.high) + LEAK_KEPT * sum.leak;
    let inverse = select(0.0, 1.0 / max(diagonal, 1e-30), diagonal > 0.0);
    return Couplings(kept * sum.low, LEAK_KEPT * sum.leak, kept * sum.high, inverse);
}
