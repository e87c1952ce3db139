// Reduces `SPANS` spans of small items in one workgroup, one after the other, on top of
// `spans.wgsl`.
//
// Each invocation loads `OWN` consecutive items of a window that starts at a whole quad. It totals them
// between its boundaries, and stages the totals in workgroup memory to be written out together.

const WINDOW = WORKGROUP_THREADS * OWN;
// 2 to this power is the number of invocations that look for one cut together.
const SEARCH_BITS = firstLeadingBit(WORKGROUP_THREADS / (SPANS + 1u));

var<workgroup> staged: array<input_item, WINDOW + WINDOW / 32u + 1u>;
// The boundaries that are known to come before each cut.
@if(!HAS_RANKS) var<workgroup> passed: array<atomic<u32>, SPANS + 1u>;
// A bit for each position of the window that has a boundary before it.
@if(!HAS_RANKS) var<workgroup> boundary_bits: array<atomic<u32>, WINDOW / 32u>;
@if(!HAS_RANKS) var<workgroup> faults: atomic<u32>;

var<private> own_items: array<array<input_item, 4>, OWN / 4u>;

// The padding puts the totals that the invocations stage at one time into different banks.
fn slot_of(position: u32) -> u32 {
    return position + position / 32u;
}

// Loads the items from `first` on, as far as they come before `end`. The input has `count`.
fn load_items(first: u32, end: u32, count: u32) {
    let quads = count / 4u;
    if quads > 0u {
        let last_quad = min(end / 4u, quads - 1u);
        @unroll for (var row = 0u; row < OWN / 4u; row++) {
            own_items[row] = input_load4(min(first / 4u + row, last_quad));
        }
    }
    if end > 4u * quads {
        let tail = array(input[4u * quads], input[min(4u * quads + 1u, count - 1u)], input[count - 1u], op_identity().value);
        @unroll for (var row = 0u; row < OWN / 4u; row++) {
            if first / 4u + row == quads {
                own_items[row] = tail;
            }
        }
    }
}

fn blank_items_outside(first: u32, start: cut, end: cut) {
    if first < start.item || first + OWN > end.item {
        @unroll for (var k = 0u; k < OWN; k++) {
            if first + k - start.item >= end.item - start.item {
                own_items[k / 4u][k % 4u] = op_identity().value;
            }
        }
    }
}

// Stages the total before each of this invocation's `boundaries`, and gives the total after the
// window's last one. The slots are those of the positions, or with `ranks` count from `first_slot`.
fn stage_totals(boundaries: u32, first_slot: u32) -> input_item {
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
        run = op_combine_values(run, own_items[k / 4u][k % 4u]);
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

// No branch lies between the loads of the ranks and the items, so they are in flight together.
@if(HAS_RANKS) fn reduce_span(span: u32) {
    let start = cut(steps_before_span(span), ranks[span * (SPAN / 32u)].y);
    let last = steps_before_span(span + 1u) - 1u;
    let last_rank = ranks[last / 32u];
    let first = start.item + OWN * workgroup_thread;
    let rank = ranks[min(first, last) / 32u];
    load_items(first, last + 1u, item_count());
    let end = cut(last + 1u, marks_up_to(last_rank, last) + u32(is_marked(last_rank, last)) + u32(last + 1u == item_count()));
    blank_items_outside(first, start, end);
    // The totals of the span before this one have been written out.
    @if(SPANS > 1u) workgroupBarrier();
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

// Fills `passed`. Each round finds `SEARCH_BITS` bits of all cuts with loads that are in flight
// together, where a binary search would wait for each in turn.
@if(!HAS_RANKS) fn search_cuts(first_span: u32) {
    let own_cut = workgroup_thread >> SEARCH_BITS;
    let parts = workgroup_thread % (1u << SEARCH_BITS) + 1u;
    let steps = steps_before_span(first_span + own_cut);
    for (var round = firstLeadingBit(offsets_len() | 1u) / SEARCH_BITS + 1u; round > 0u; round--) {
        let shift = (round - 1u) * SEARCH_BITS;
        let known = atomicLoad(&passed[min(own_cut, SPANS)]);
        workgroupBarrier();
        let is_within = own_cut <= SPANS && parts <= (offsets_len() - known) >> shift;
        if is_within && is_passed(known + (parts << shift) - 1u, steps) {
            atomicMax(&passed[own_cut], known + (parts << shift));
        }
        workgroupBarrier();
    }
}

@if(!HAS_RANKS) fn clear_boundary_bits() {
    if workgroup_thread < WINDOW / 32u {
        atomicStore(&boundary_bits[workgroup_thread], 0u);
    }
}

// A span has four steps less than the window has positions. So the items before it in its first quad
// fit, and a boundary after its last item does.
@if(!HAS_RANKS) fn reduce_span(span: u32) {
    let start = cut_after(steps_before_span(span), atomicLoad(&passed[span % SPANS]));
    var end = cut_after(steps_before_span(span + 1u), atomicLoad(&passed[span % SPANS + 1u]));
    let ascends = cuts_ascend(start, end);
    if !ascends {
        end = start;
    }
    let window_start = start.item & ~3u;
    let first = window_start + OWN * workgroup_thread;
    load_items(first, end.item, input_len());
    for (var boundary = start.boundary + workgroup_thread; boundary < end.boundary; boundary += WORKGROUP_THREADS) {
        let segment = segment_before(boundary);
        if !is_in_order(segment, start, end) {
            atomicStore(&faults, 1u);
        }
        let position = min(segment.y - window_start, WINDOW - 1u);
        atomicOr(&boundary_bits[position / 32u], 1u << (position % 32u));
    }
    workgroupBarrier();
    blank_items_outside(first, start, end);
    let boundaries = own_bits_of(atomicLoad(&boundary_bits[OWN * workgroup_thread / 32u]));
    let rest = stage_totals(boundaries, slot_of(OWN * workgroup_thread));
    if workgroup_thread == 0u {
        carries[span] = op_item(rest, heads_of_span(start, end, ascends && atomicLoad(&faults) == 0u));
    }
    @if(SPANS > 1u) clear_boundary_bits();
    workgroupBarrier();
    for (var boundary = start.boundary + workgroup_thread; boundary < end.boundary; boundary += WORKGROUP_THREADS) {
        let segment = segment_before(boundary);
        var total = op_identity().value;
        if segment.x < segment.y {
            total = staged[slot_of(min(segment.y - window_start, WINDOW - 1u))];
        }
        if has_place(boundary) {
            output[boundary - 1u] = total;
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    @if(!HAS_RANKS) {
        if workgroup_thread <= SPANS {
            atomicStore(&passed[workgroup_thread], 0u);
            atomicStore(&faults, 0u);
        }
        clear_boundary_bits();
        workgroupBarrier();
        search_cuts(workgroup_index * SPANS);
    }
    @if(SPANS == 1u) reduce_span(workgroup_index);
    @else for (var span = workgroup_index * SPANS; span < (workgroup_index + 1u) * SPANS && span * SPAN < item_count(); span++) {
        reduce_span(span);
    }
}
