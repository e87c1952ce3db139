// Hands the residual of a block of 1 × 2 × 2 quads to its two parents.
let first = first_cell(xyz) * vec3(1, 2, 2);
var sum = vec4(0.0);
@unroll for (var k = 0u; k < 4u; k++) {
    let cell = first + vec3(0, i32(k & 1u), i32(k >> 1u));
    if all(cell < grid.size) {
        sum += residual(cell);
    }
}
hand_up(first, sum.x + sum.y);
if first.x + 2 < grid.size.x {
    hand_up(first + vec3(2, 0, 0), sum.z + sum.w);
}
