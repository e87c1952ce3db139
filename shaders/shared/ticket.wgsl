// Gives each workgroup its tile. The first word of `chain` counts the tiles taken.

var<workgroup> ticket: u32;

// With tickets, every earlier tile has started. Without them that is only likely, which costs
// time where it fails but never the result: a tile that does not report is computed again.
fn take_tile(workgroup: u32, counter: u32) -> u32 {
    @if(!TAKES_TICKETS) return workgroup;
    @else {
        if workgroup_thread == 0u {
            ticket = atomicAdd(&chain[counter], 1u);
        }
        return workgroupUniformLoad(&ticket);
    }
}

// Tests make some tiles keep their results to themselves, as if they had stalled.
fn reports(tile: u32) -> bool {
    @if(STALL_PERIOD == 0u) return true;
    @else return tile % STALL_PERIOD != 0u;
}
