divergence[i] = net_outflow(vec3i(xyz)) / grid.cell_size;
