// Scans across the workgroup, on top of `subgroup.wgsl`. All invocations call them together.

// One subgroup can scan the totals of all subgroups.
const WORKGROUP_IS_SHALLOW = SUBGROUPS && WORKGROUP_SLOTS <= SUBGROUP_LEAST;
// Otherwise a few invocations each scan a run of this many.
const WORKGROUP_RUN = select(8u, 16u, WORKGROUP_SLOTS > 64u);
const WORKGROUP_RUNS = (WORKGROUP_SLOTS + WORKGROUP_RUN - 1u) / WORKGROUP_RUN;

var<workgroup> workgroup_slots: array<op_item, WORKGROUP_SLOTS>;
var<workgroup> workgroup_runs: array<op_item, WORKGROUP_RUNS>;

// Scans one item for each subgroup, which all of its lanes pass.
fn workgroup_scan_subgroups(item: op_item) -> op_scanned {
    let subgroups = WORKGROUP_THREADS / subgroup_lanes();
    if subgroup_lane == 0u {
        workgroup_slots[subgroup_index] = item;
    }
    workgroupBarrier();
    var before = op_identity();
    var total = op_identity();
    @if(WORKGROUP_IS_SHALLOW) {
        let slot = workgroup_slots[min(subgroup_lane, WORKGROUP_SLOTS - 1u)];
        let scanned = subgroup_scan(op_choose(op_identity(), slot, subgroup_lane < subgroups));
        before = subgroup_item_of(scanned.exclusive, subgroup_index);
        total = scanned.total;
    }
    @else {
        if workgroup_thread < WORKGROUP_RUNS {
            var run = op_identity();
            @unroll(workgroup_unrolls) for (var k = 0u; k < WORKGROUP_RUN; k++) {
                let slot = workgroup_thread * WORKGROUP_RUN + k;
                if slot < subgroups {
                    let own = workgroup_slots[slot];
                    workgroup_slots[slot] = run;
                    run = op_combine(run, own);
                }
            }
            workgroup_runs[workgroup_thread] = run;
        }
        workgroupBarrier();
        @unroll(workgroup_unrolls) for (var run = 0u; run < WORKGROUP_RUNS; run++) {
            before = op_choose(before, total, run == subgroup_index / WORKGROUP_RUN);
            total = op_combine(total, workgroup_runs[run]);
        }
        before = op_combine(before, workgroup_slots[subgroup_index]);
    }
    // The next call may overwrite the slots.
    workgroupBarrier();
    return op_scanned(before, op_combine(before, item), total);
}

fn workgroup_scan(item: op_item) -> op_scanned {
    let within = subgroup_scan(item);
    let across = workgroup_scan_subgroups(within.total);
    let before = across.exclusive;
    return op_scanned(op_combine(before, within.exclusive), op_combine(before, within.inclusive), across.total);
}

fn workgroup_reduce(item: op_item) -> op_item {
    return workgroup_scan_subgroups(subgroup_reduce(item)).total;
}
