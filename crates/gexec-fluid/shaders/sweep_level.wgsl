// One weighted Jacobi sweep of a coarse level.
let cell = vec3i(xyz);
let inverse = couplings[i].inverse;
relaxed[i] = select(0.0, cell_potential(cell) + weight * inverse * residual(cell), inverse > 0.0);
