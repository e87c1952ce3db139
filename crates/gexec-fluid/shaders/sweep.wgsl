// One weighted Jacobi sweep, from the potential times `sweep.scale`.
let cell = first_cell(xyz);
let own = quad_potential(cell);
let word = links[i];
let remaining = excess[i] + sweep.scale * rise_round(cell, word, own);
relaxed[i] = select(vec4(0.0), sweep.scale * own + sweep.weight * remaining, is_live(word));
