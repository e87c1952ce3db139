// For each cell of a quad, how much `potential` rises to its linked neighbours, summed.
fn rise_round(cell: vec3i, word: u32, own: vec4f) -> vec4f {
    let last = grid.size.x - 1;
    let before = beside(cell, 0u, -1);
    let left = potential[quad_of(before)][before.x & 3];
    let right = potential[quad_of(vec3(select(cell.x + 4, 0, cell.x + 4 > last), cell.yz))].x;
    let east = select(vec4(own.yzw, right), vec4(right), cell.x + vec4(0, 1, 2, 3) == vec4(last));
    var sum = select(vec4(0.0), vec4(left, own.xyz) - own, has_link(word, 0u));
    sum += select(vec4(0.0), east - own, has_link(word, 1u));
    @unroll for (var side = 2u; side < 6u; side++) {
        let next = potential[quad_of(beside(cell, side / 2u, 2 * i32(side % 2u) - 1))];
        sum += select(vec4(0.0), next - own, has_link(word, side));
    }
    return sum;
}
