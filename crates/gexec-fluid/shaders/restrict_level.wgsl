// Hands the residual of eight cells to their parent.
var sum = 0.0;
@unroll for (var k = 0u; k < 8u; k++) {
    let cell = child(xyz, k);
    if all(cell < grid.size) {
        sum += residual(cell);
    }
}
hand_up(child(xyz, 0u), sum);
