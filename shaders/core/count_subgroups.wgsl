// Numbers the subgroups of a workgroup from 0, in the order in which they call this. Only browsers
// need it, and they always zero workgroup memory.

var<workgroup> gexec_subgroups_counted: atomic<u32>;

fn gexec_count_subgroups() -> u32 {
    var number = 0u;
    if subgroupExclusiveAdd(1u) == 0u {
        number = atomicAdd(&gexec_subgroups_counted, 1u);
    }
    return subgroupBroadcastFirst(number);
}
