// Writes one total for each workgroup. The order is fixed by the length alone, so sums of floats
// have the same bits in every run.

var<private> own_total: op_item;

fn visit(item: op_item) {
    own_total = op_combine(own_total, item);
}

// A later section goes on from the totals of those before it. It has no more workgroups than the first.
fn begin_total(workgroup: u32, thread: u32) {
    own_total = op_identity();
    @if(IS_PARTIAL) if gexec_section_start() > 0u && thread == 0u {
        own_total = output[workgroup];
    }
}

fn sweep_begin(workgroup: u32, thread: u32, lanes: u32) {
    @if(SUBGROUPS) join_workgroup(workgroup_ids(thread / lanes, thread % lanes, lanes));
    @else join_workgroup(workgroup_ids(thread));
    begin_total(workgroup, thread);
}

fn sweep_end(workgroup: u32, thread: u32) {
    let total = workgroup_reduce(own_total);
    if thread == 0u {
        output[workgroup] = total;
        @if(IS_PARTIAL) if workgroup == 0u && gexec_section_start() == 0u {
            output_set_len(workgroup_count());
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    let thread = join_workgroup(ids);
    begin_total(workgroup_index, thread);
    sweep(workgroup_index, thread);
    sweep_end(workgroup_index, thread);
}
