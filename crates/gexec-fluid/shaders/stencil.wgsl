// The pressure equation on quads. With `PROLONGS`, the potential is seen with the parent level's
// correction added.

fn cell_potential(cell: vec3i) -> f32 {
    let own = potential[quad_of(cell)][cell.x & 3];
    @if(PROLONGS) return own + select(parent_potential[parent_of(cell)], 0.0, is_outlet(cell));
    @else return own;
}

fn quad_potential(cell: vec3i) -> vec4f {
    var own = potential[quad_of(cell)];
    @if(PROLONGS) {
        let first = parent_of(cell);
        let second = first + u32(cell.x + 2 < grid.size.x);
        let pair = vec2(parent_potential[first], parent_potential[second]);
        let x = cell.x + vec4(0, 1, 2, 3);
        let at_ends = (x == vec4(grid.low_outlet.x)) | (x == vec4(grid.high_outlet.x));
        let is_outlet_row = any(cell.yz == grid.low_outlet.yz) | any(cell.yz == grid.high_outlet.yz);
        own += select(pair.xxyy, vec4(0.0), at_ends | vec4(is_outlet_row));
    }
    return own;
}

// For each cell of a quad, how much the potential rises to its linked neighbours, summed.
fn rise_round(cell: vec3i, word: u32, own: vec4f) -> vec4f {
    let last = grid.size.x - 1;
    let left = cell_potential(beside(cell, 0u, -1));
    let right = cell_potential(vec3(select(cell.x + 4, 0, cell.x + 4 > last), cell.yz));
    let east = select(vec4(own.yzw, right), vec4(right), cell.x + vec4(0, 1, 2, 3) == vec4(last));
    var sum = select(vec4(0.0), vec4(left, own.xyz) - own, has_link(word, 0u));
    sum += select(vec4(0.0), east - own, has_link(word, 1u));
    @unroll for (var side = 2u; side < 6u; side++) {
        let next = quad_potential(beside(cell, side / 2u, 2 * i32(side % 2u) - 1));
        sum += select(vec4(0.0), next - own, has_link(word, side));
    }
    return sum;
}

// What is left of the excess of the quad that starts at `cell`.
fn residual(cell: vec3i) -> vec4f {
    let at = quad_of(cell);
    return excess[at] + rise_round(cell, links[at], quad_potential(cell));
}
