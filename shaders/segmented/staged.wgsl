// Reduces a span of small items in one workgroup, on top of `spans.wgsl`.
//
// The items pass through workgroup memory, so that each invocation gets `OWN` consecutive ones. It
// totals them between its boundaries, and puts the totals back there to be written out together.

const WINDOW = WORKGROUP_THREADS * OWN;

var<workgroup> staged: array<input_item, WINDOW + WINDOW / 32u + 1u>;
@if(!HAS_RANKS) var<workgroup> cuts: array<cut, 2>;
// A bit for each position of the window that has a boundary before it.
@if(!HAS_RANKS) var<workgroup> boundary_bits: array<atomic<u32>, WINDOW / 32u>;
@if(!HAS_RANKS) var<workgroup> faults: atomic<u32>;

// The padding puts the items that the invocations take at one time into different banks.
fn slot_of(position: u32) -> u32 {
    return position + position / 32u;
}

// Past the last item, the window has the identity.
fn stage_items(start: cut, end: cut) {
    var items: array<input_item, OWN>;
    if start.item < end.item {
        @unroll for (var row = 0u; row < OWN; row++) {
            items[row] = input[min(start.item + row * WORKGROUP_THREADS + workgroup_thread, end.item - 1u)];
        }
    }
    @unroll for (var row = 0u; row < OWN; row++) {
        let position = row * WORKGROUP_THREADS + workgroup_thread;
        if start.item + position >= end.item {
            items[row] = op_identity().value;
        }
        staged[slot_of(workgroup_thread) + row * slot_of(WORKGROUP_THREADS)] = items[row];
    }
}

// Stages the total before each of this invocation's `boundaries`, and gives the total after the
// window's last one. The slots are those of the positions, or with `ranks` count from `first_slot`.
fn stage_totals(boundaries: u32, first_slot: u32) -> input_item {
    var items: array<input_item, OWN>;
    @unroll for (var k = 0u; k < OWN; k++) {
        items[k] = staged[slot_of(OWN * workgroup_thread) + k];
    }
    @if(HAS_RANKS) workgroupBarrier();
    var run = op_identity().value;
    var slot = first_slot;
    @unroll for (var k = 0u; k < OWN; k++) {
        if (boundaries & (1u << k)) != 0u {
            @if(HAS_RANKS) {
                staged[slot] = run;
                slot++;
            }
            @else staged[first_slot + k] = run;
            run = op_identity().value;
        }
        run = op_combine_values(run, items[k]);
    }
    let scanned = workgroup_scan(op_item(run, u32(boundaries != 0u)));
    if boundaries != 0u {
        let first = first_slot + select(firstTrailingBit(boundaries), 0u, HAS_RANKS);
        staged[first] = op_combine_values(scanned.exclusive.value, staged[first]);
    }
    return scanned.total.value;
}

fn own_bits_of(word: u32) -> u32 {
    return (word >> (OWN * workgroup_thread % 32u)) & (0xffffffffu >> (32u - OWN));
}

@if(HAS_RANKS) fn reduce_span(span: u32) {
    let start = cut_before_span(span);
    let end = cut_before_span(span + 1u);
    let first = start.item + OWN * workgroup_thread;
    let rank = ranks[min(first, end.item - 1u) / 32u];
    stage_items(start, end);
    workgroupBarrier();
    let boundaries = select(0u, own_bits_of(rank.x), first < end.item);
    let rest = stage_totals(boundaries, marks_up_to(rank, first) - start.boundary);
    if workgroup_thread == 0u {
        if end.item == item_count() {
            staged[end.boundary - 1u - start.boundary] = rest;
        }
        carries[span] = op_item(rest, heads_of_span(start, end, true));
    }
    workgroupBarrier();
    for (var boundary = start.boundary + workgroup_thread; boundary < end.boundary; boundary += WORKGROUP_THREADS) {
        if has_place(boundary) {
            output[boundary - 1u] = staged[boundary - start.boundary];
        }
    }
}

// A span has one step less than the window has positions, so a boundary after its last item fits.
@if(!HAS_RANKS) fn reduce_span(span: u32) {
    if workgroup_thread < 2u {
        cuts[workgroup_thread] = cut_before_span(span + workgroup_thread);
        atomicStore(&faults, 0u);
    }
    if workgroup_thread < WINDOW / 32u {
        atomicStore(&boundary_bits[workgroup_thread], 0u);
    }
    workgroupBarrier();
    let start = cuts[0];
    var end = cuts[1];
    let ascends = cuts_ascend(start, end);
    if !ascends {
        end = start;
    }
    stage_items(start, end);
    for (var boundary = start.boundary + workgroup_thread; boundary < end.boundary; boundary += WORKGROUP_THREADS) {
        let segment = segment_before(boundary);
        if !is_in_order(segment, start, end) {
            atomicStore(&faults, 1u);
        }
        let position = min(segment.y - start.item, WINDOW - 1u);
        atomicOr(&boundary_bits[position / 32u], 1u << (position % 32u));
    }
    workgroupBarrier();
    let boundaries = own_bits_of(atomicLoad(&boundary_bits[OWN * workgroup_thread / 32u]));
    let rest = stage_totals(boundaries, slot_of(OWN * workgroup_thread));
    if workgroup_thread == 0u {
        carries[span] = op_item(rest, heads_of_span(start, end, ascends && atomicLoad(&faults) == 0u));
    }
    workgroupBarrier();
    for (var boundary = start.boundary + workgroup_thread; boundary < end.boundary; boundary += WORKGROUP_THREADS) {
        let segment = segment_before(boundary);
        var total = op_identity().value;
        if segment.x < segment.y {
            total = staged[slot_of(min(segment.y - start.item, WINDOW - 1u))];
        }
        if has_place(boundary) {
            output[boundary - 1u] = total;
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    reduce_span(workgroup_index);
}
