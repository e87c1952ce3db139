// How a segmented reduction shares its work, whatever the lengths of the segments.
//
// There is a boundary before each segment and one after the last, so boundary `b` ends segment
// `b - 1`. The items and the boundaries, in their order, are cut into spans of `SPAN` steps. A span
// writes what it has of each segment that it ends to `output`. Its entry in `carries` has the total
// after its last boundary, and the number of its first one plus 1. `carries.wgsl` does the rest.
//
// With `offsets`, items and boundaries are a step each, and a span is found by its merge path, as in
// Merrill and Garland, "Merge-based Parallel Sparse Matrix-Vector Multiplication" (SC 2016). With
// `ranks` no segment is empty, so only items are steps.
//
// An item may be a row of `COLUMNS` values, each of which is reduced by itself.

const IS_DISORDERED = 0xffffffffu;

// The items and the boundaries that come before a place.
struct cut {
    item: u32,
    boundary: u32,
}

fn step_count() -> u32 {
    @if(COLUMNS == 1u) return item_count();
    @else return steps;
}

@if(!HAS_RANKS) fn row_count() -> u32 {
    return input_len() / COLUMNS;
}

fn steps_before_span(span: u32) -> u32 {
    return min(span * SPAN, step_count());
}

// Whether `boundary` is among the first `steps` steps. An offset past the items counts as their end.
@if(!HAS_RANKS) fn is_passed(boundary: u32, steps: u32) -> bool {
    var is_before = boundary < min(steps, offsets_len());
    if is_before {
        is_before = min(offsets[boundary], row_count()) < steps - boundary;
    }
    return is_before;
}

// The cut after `steps` steps, of which a search has found `passed` to be boundaries. It is within the
// items and the offsets even if those descend.
@if(!HAS_RANKS) fn cut_after(steps: u32, passed: u32) -> cut {
    let boundaries = max(passed, steps - min(steps, row_count()));
    return cut(steps - boundaries, boundaries);
}

fn cut_before_span(span: u32) -> cut {
    let steps = steps_before_span(span);
    @if(HAS_RANKS) {
        let is_end = steps == step_count();
        return cut(steps, marks_among(steps) + u32(is_end));
    } @else {
        var passed = 0u;
        for (var stride = 1u << firstLeadingBit(offsets_len() | 1u); stride > 0u; stride /= 2u) {
            passed += select(0u, stride, is_passed(passed + stride - 1u, steps));
        }
        return cut_after(steps, passed);
    }
}

// Offsets that descend can give cuts that do.
fn cuts_ascend(start: cut, end: cut) -> bool {
    return start.item <= end.item && start.boundary <= end.boundary;
}

// Where the segment that `boundary` ends starts, and where it ends.
@if(!HAS_RANKS) fn segment_before(boundary: u32) -> vec2u {
    return vec2(offsets[max(boundary, 1u) - 1u], offsets[boundary]);
}

// A lone offset is no segment, so nothing is wrong with it.
@if(!HAS_RANKS) fn is_in_order(segment: vec2u, start: cut, end: cut) -> bool {
    return (segment.x <= segment.y && start.item <= segment.y && segment.y <= end.item) || offsets_len() == 1u;
}

// The items before the first boundary are a segment whose total has no place.
fn has_place(boundary: u32) -> bool {
    return boundary - 1u < output_capacity() / COLUMNS;
}

fn heads_of_span(start: cut, end: cut, is_ordered: bool) -> u32 {
    return select(IS_DISORDERED, select(0u, start.boundary + 1u, start.boundary < end.boundary), is_ordered);
}
