// Marks jobs as ready and as taken.
//
// `ready` is a tree of counts, in which the children of node `n` start at `ARITY * n + 1`. Its
// leaves are the jobs by rank, so each priority is a run of leaves, the highest first. A leaf is 1
// while its job is ready, and every node but the root holds the sum of its children.

fn add_ready(rank: u32, change: i32) {
    for (var node = first_leaf + rank; node != 0u; node = (node - 1u) / ARITY) {
        atomicAdd(&ready[node], change);
    }
}
