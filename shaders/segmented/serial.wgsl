// Reduces a span of wide items, or one column of it, in one invocation, on top of `spans.wgsl`.
// There is no workgroup memory and one call of the operator, so the code stays small.
//
// A span has two entries in `carries`. The first has its `heads` and the total before its first
// boundary, and the second the total after its last.

fn boundary_comes_next(at: cut, end: cut) -> bool {
    var comes_next = at.boundary < end.boundary;
    if comes_next && at.item < end.item {
        @if(HAS_RANKS) comes_next = at.boundary < marks_among(at.item + 1u);
        @else comes_next = offsets[at.boundary] <= at.item;
    }
    return comes_next;
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let invocation = workgroup_index * WORKGROUP_THREADS + thread;
    let span = invocation / COLUMNS;
    let column = invocation % COLUMNS;
    if span * SPAN >= step_count() {
        return;
    }
    let start = cut_before_span(span);
    let end = cut_before_span(span + 1u);
    let first_part = 2u * span * COLUMNS + column;
    var is_ordered = cuts_ascend(start, end);
    var run = op_identity();
    var at = start;
    while is_ordered && (at.item < end.item || at.boundary < end.boundary) {
        if boundary_comes_next(at, end) {
            @if(!HAS_RANKS) is_ordered = is_in_order(segment_before(at.boundary), start, end);
            if at.boundary == start.boundary {
                carries[first_part].value = run;
            }
            if has_place(at.boundary) {
                output[(at.boundary - 1u) * COLUMNS + column] = run;
            }
            run = op_identity();
            at.boundary++;
        } else {
            run = op_combine(run, input[at.item * COLUMNS + column]);
            at.item++;
        }
    }
    carries[first_part + COLUMNS].value = run;
    carries[first_part].heads = heads_of_span(start, end, is_ordered);
}
