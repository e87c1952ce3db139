// Lets a workgroup agree on the greatest number that any of its invocations names, as a value that
// can decide whether a barrier is reached.

var<workgroup> greatest_vote: atomic<u32>;
@if(!LOADS_ATOMICS_UNIFORMLY) var<workgroup> greatest_vote_copy: u32;

// A barrier must come between this, or `take_votes`, and the next `cast_vote`.
fn clear_votes() {
    if workgroup_thread == 0u {
        atomicStore(&greatest_vote, 0u);
    }
}

fn cast_vote(number: u32) {
    atomicMax(&greatest_vote, number);
}

// The greatest vote, or 0 if there was none. It is a barrier, and clears the votes.
fn take_votes() -> u32 {
    @if(LOADS_ATOMICS_UNIFORMLY) {
        let greatest = workgroupUniformLoad(&greatest_vote);
        if greatest != 0u {
            clear_votes();
        }
        return greatest;
    }
    @else {
        workgroupBarrier();
        if workgroup_thread == 0u {
            greatest_vote_copy = atomicExchange(&greatest_vote, 0u);
        }
        return workgroupUniformLoad(&greatest_vote_copy);
    }
}
