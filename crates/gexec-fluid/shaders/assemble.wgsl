// Sets up the pressure equation, with the last step's pressure as the first guess.
var word = 0u;
var inflow: vec4f;
var guess: vec4f;
@unroll for (var lane = 0u; lane < 4u; lane++) {
    let cell = first_cell(xyz) + vec3(i32(lane), 0, 0);
    if cell.x < grid.size.x && !is_solid(cell) && !is_outlet(cell) {
        var bits = 0u;
        @unroll for (var side = 0u; side < 6u; side++) {
            let next = beside(cell, side / 2u, 2 * i32(side % 2u) - 1);
            bits |= u32(any(next != cell) & !is_solid(next)) << side;
        }
        word |= bits << (8u * lane);
        inflow[lane] = select(0.0, -net_outflow(cell), bits != 0u);
        guess[lane] = select(0.0, pressure[index_of(cell)] * settings.time_step / grid.cell_size, bits != 0u);
    }
}
links[i] = word;
excess[i] = inflow;
potential[i] = guess;
