// Combines the totals that the workgroups of `accumulate.wgsl` have for one group, in their order.

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    let thread = join_workgroup(ids);
    let workgroups = clamp(items / TILE + u32(items % TILE != 0u), 1u, MOST_WORKGROUPS);
    const SHARE = (MOST_WORKGROUPS + WORKGROUP_THREADS - 1u) / WORKGROUP_THREADS;
    var own = op_identity();
    for (var other = thread * SHARE; other < min((thread + 1u) * SHARE, workgroups); other++) {
        own = op_combine(own, partial[other * item_count() + workgroup_index]);
    }
    let total = workgroup_reduce(own);
    if thread == 0u {
        output[workgroup_index] = total;
    }
}
