// Writes one total for each workgroup. The order is fixed by the length alone, so sums of floats
// have the same bits in every run.

var<private> own_total: op_item;

fn visit(item: op_item) {
    own_total = op_combine(own_total, item);
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    own_total = op_identity();
    sweep(workgroup_index, join_workgroup(ids));
    let total = workgroup_reduce(own_total);
    if workgroup_thread == 0u {
        output[workgroup_index] = total;
        @if(IS_PARTIAL) if workgroup_index == 0u {
            output_set_len(workgroup_count());
        }
    }
}
