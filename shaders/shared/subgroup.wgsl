// An invocation's place, and scans within its subgroup. Without subgroups, each invocation is a
// subgroup of one lane, so the layers above need no second path.
//
// Given: the type `op_item` of `OP_WORDS` words, `op_combine`, `op_identity`, `OP_IS_INTEGER_SUM`,
// `WORKGROUP_THREADS`, and the device's range of lanes, `SUBGROUP_LEAST` to `SUBGROUP_MOST`.

// `gexec_subgroup_id` is `subgroup_id`, or a stand-in for it in browsers, which may lack it.
@if(SUBGROUPS) struct workgroup_ids {
    @builtin(gexec_subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
}
@else struct workgroup_ids {
    @builtin(local_invocation_index) subgroup: u32,
}

struct op_scanned {
    exclusive: op_item,
    inclusive: op_item,
    total: op_item,
}

// The most subgroups that the workgroup can have.
const WORKGROUP_SLOTS = WORKGROUP_THREADS / select(1u, min(SUBGROUP_LEAST, WORKGROUP_THREADS), SUBGROUPS);

// The order of every scan. Lanes need not follow `local_invocation_index`, so it is not that.
var<private> workgroup_thread: u32;
var<private> subgroup_index: u32;
var<private> subgroup_lane: u32;
var<private> subgroup_width: u32;

fn join_workgroup(ids: workgroup_ids) -> u32 {
    // The bound is always met, and saying so spares checks of the indices that follow from it.
    subgroup_index = min(ids.subgroup, WORKGROUP_SLOTS - 1u);
    @if(SUBGROUPS) {
        subgroup_lane = ids.lane;
        subgroup_width = min(ids.lanes, WORKGROUP_THREADS);
    }
    workgroup_thread = subgroup_index * subgroup_lanes() + subgroup_lane;
    return workgroup_thread;
}

fn subgroup_lanes() -> u32 {
    @if(SUBGROUPS && SUBGROUP_LEAST != SUBGROUP_MOST) return subgroup_width;
    @else return WORKGROUP_THREADS / WORKGROUP_SLOTS;
}

fn op_choose(no: op_item, yes: op_item, condition: bool) -> op_item {
    var chosen = no;
    if condition {
        chosen = yes;
    }
    return chosen;
}

@if(SUBGROUPS) fn subgroup_item_of(item: op_item, lane: u32) -> op_item {
    var words = op_item_to_words(item);
    @unroll for (var w = 0u; w < OP_WORDS; w++) {
        words[w] = subgroupShuffle(words[w], lane);
    }
    return op_item_from_words(words);
}

@if(SUBGROUPS) fn subgroup_item_before(item: op_item, distance: u32) -> op_item {
    var words = op_item_to_words(item);
    @unroll for (var w = 0u; w < OP_WORDS; w++) {
        words[w] = subgroupShuffleUp(words[w], distance);
    }
    return op_item_from_words(words);
}

fn subgroup_scan(item: op_item) -> op_scanned {
    var scanned = op_scanned(op_identity(), item, item);
    @if(SUBGROUPS && OP_IS_INTEGER_SUM) {
        scanned.inclusive = subgroupInclusiveAdd(item);
        scanned.exclusive = scanned.inclusive - item;
    }
    @if(SUBGROUPS && !OP_IS_INTEGER_SUM) {
        @unroll for (var doubling = 0u; doubling < 7u; doubling++) {
            @if((1u << doubling) < min(SUBGROUP_MOST, WORKGROUP_THREADS)) if (1u << doubling) < subgroup_lanes() {
                let before = subgroup_item_before(scanned.inclusive, 1u << doubling);
                if subgroup_lane >= (1u << doubling) {
                    scanned.inclusive = op_combine(before, scanned.inclusive);
                }
            }
        }
        scanned.exclusive = op_choose(op_identity(), subgroup_item_before(scanned.inclusive, 1u), subgroup_lane > 0u);
    }
    @if(SUBGROUPS) scanned.total = subgroup_item_of(scanned.inclusive, subgroup_lanes() - 1u);
    return scanned;
}

fn subgroup_reduce(item: op_item) -> op_item {
    @if(SUBGROUPS && OP_IS_INTEGER_SUM) return subgroupAdd(item);
    @else return subgroup_scan(item).total;
}
