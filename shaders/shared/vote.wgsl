// Lets a workgroup agree on the greatest number that any of its invocations names, as a value that
// can decide whether a barrier is reached.

var<workgroup> greatest_vote: atomic<u32>;
@if(!LOADS_ATOMICS_UNIFORMLY) var<workgroup> greatest_vote_copy: u32;

// One invocation or all can call it. A barrier must come before the next `cast_vote`.
fn clear_votes() {
    atomicStore(&greatest_vote, 0u);
}

fn cast_vote(number: u32) {
    atomicMax(&greatest_vote, number);
}

// The greatest vote, or 0 if there was none. There is a barrier on each side of the load.
fn count_votes() -> u32 {
    @if(LOADS_ATOMICS_UNIFORMLY) return workgroupUniformLoad(&greatest_vote);
    @else {
        workgroupBarrier();
        if workgroup_thread == 0u {
            greatest_vote_copy = atomicLoad(&greatest_vote);
        }
        return workgroupUniformLoad(&greatest_vote_copy);
    }
}
