// Finds the ready job that has `i` ready jobs before it, by one descent of the tree of
// `ready.wgsl`. The work does not depend on the number of priorities.
var node = 0u;
var before = i32(i);
while node < first_leaf {
    node = ARITY * node + 1u;
    for (var child = 1u; child < ARITY && ready[node] <= before; child++) {
        before -= ready[node];
        node++;
    }
}
wave[i] = jobs[node - first_leaf];
