// Writes one total for each workgroup. The order is fixed by the length alone, so sums of floats
// have the same bits in every run.

var<private> own_total: op_item;

fn visit(item: op_item) {
    own_total = op_combine(own_total, item);
}

fn sweep_begin(workgroup: u32, thread: u32, lanes: u32) {
    @if(SUBGROUPS) join_workgroup(workgroup_ids(thread / lanes, thread % lanes, lanes));
    @else join_workgroup(workgroup_ids(thread));
    own_total = op_identity();
}

fn sweep_end(workgroup: u32, thread: u32) {
    let total = workgroup_reduce(own_total);
    if thread == 0u {
        output[workgroup] = total;
        @if(IS_PARTIAL) if workgroup == 0u {
            output_set_len(workgroup_count());
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    let thread = join_workgroup(ids);
    own_total = op_identity();
    sweep(workgroup_index, thread);
    sweep_end(workgroup_index, thread);
}
