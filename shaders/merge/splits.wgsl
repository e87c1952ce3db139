// How many items of `a` lie in tile `i` of the output and in the tiles before it.
splits[i] = merge_path(min((i + 1u) * TILE, a_len() + b_len()), a_len(), b_len());
