// One Jacobi sweep. The first is halved, which removes the checkerboard that whole sweeps only flip.
let own = potential[i];
let weight = select(0.5, 0.25, loop_iteration() == 0u) / grid.dimensions;
relaxed[i] = own + weight * (excess[i] + rise_round(first_cell(xyz), links[i], own));
