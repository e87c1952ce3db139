// Totals `values` by `indices`, for few groups, and writes each workgroup's totals to `output`.
//
// Each invocation has totals of its own for all groups in workgroup memory. So nothing is atomic, any
// operator will do, and floats are added in the same order in every run. If the operator commutes,
// neighbouring invocations take neighbouring items. Otherwise each takes one run of consecutive ones.

// The words of the invocations' totals are interleaved, which puts them into different banks.
var<workgroup> totals: array<array<array<u32, WORKGROUP_THREADS>, OP_WORDS>, GROUPS>;

fn total_of(group: u32, thread: u32) -> op_item {
    var words: array<u32, OP_WORDS>;
    @unroll for (var w = 0u; w < OP_WORDS; w++) {
        words[w] = totals[group][w][thread];
    }
    return op_item_from_words(words);
}

fn set_total(group: u32, thread: u32, total: op_item) {
    let words = op_item_to_words(total);
    @unroll for (var w = 0u; w < OP_WORDS; w++) {
        totals[group][w][thread] = words[w];
    }
}

fn identity_unless(is_kept: bool, item: op_item) -> op_item {
    let identity = op_item_to_words(op_identity());
    var words = op_item_to_words(item);
    @unroll for (var w = 0u; w < OP_WORDS; w++) {
        words[w] = select(identity[w], words[w], is_kept);
    }
    return op_item_from_words(words);
}

// Adds the `BATCH` items that lie `stride` apart from `first` on, as far as they come before `end`.
fn add_batch(thread: u32, first: u32, stride: u32, end: u32) {
    var groups: array<u32, BATCH>;
    var items: array<op_item, BATCH>;
    @unroll for (var k = 0u; k < BATCH; k++) {
        // Clamped and not guarded, because a branch round each load would make them take turns.
        let at = min(first + k * stride, end - 1u);
        groups[k] = select(GROUPS, indices[at], first + k * stride < end);
        items[k] = values[at];
    }
    @unroll for (var k = 0u; k < BATCH; k++) {
        // Behind a branch, the driver would put off the item's loads until it gets there.
        let group = min(groups[k], GROUPS - 1u);
        set_total(group, thread, op_combine(total_of(group, thread), identity_unless(groups[k] < GROUPS, items[k])));
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var group = 0u; group < GROUPS; group++) {
        set_total(group, thread, op_identity());
    }
    let threads = workgroup_count() * WORKGROUP_THREADS;
    @if(COMMUTES) {
        let start = workgroup_index * WORKGROUP_THREADS * BATCH + thread;
        for (var first = start; first < gexec_section_items(); first += threads * BATCH) {
            add_batch(thread, gexec_section_start() + first, WORKGROUP_THREADS, gexec_section_end());
        }
    } @else {
        let run = (item_count() + threads * BATCH - 1u) / (threads * BATCH) * BATCH;
        let start = (workgroup_index * WORKGROUP_THREADS + thread) * run;
        let end = min(start + run, item_count());
        for (var first = start; first < end; first += BATCH) {
            add_batch(thread, first, 1u, end);
        }
    }
    workgroupBarrier();
    for (var group = thread; group < GROUPS; group += WORKGROUP_THREADS) {
        var total = op_identity();
        // A later section goes on from the totals of those before it.
        @if(COMMUTES) if gexec_section_start() > 0u {
            total = output[workgroup_index * GROUPS + group];
        }
        for (var other = 0u; other < WORKGROUP_THREADS; other++) {
            // Where the order is free, invocations start at different banks.
            total = op_combine(total, total_of(group, (other + select(0u, thread, COMMUTES)) % WORKGROUP_THREADS));
        }
        output[workgroup_index * GROUPS + group] = total;
    }
}
