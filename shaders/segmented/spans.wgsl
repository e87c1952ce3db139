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

const IS_DISORDERED = 0xffffffffu;

// The items and the boundaries that come before a place.
struct cut {
    item: u32,
    boundary: u32,
}

fn cut_before_span(span: u32) -> cut {
    let steps = min(span * SPAN, item_count());
    @if(HAS_RANKS) {
        let is_end = steps == item_count();
        return cut(steps, marks_among(steps) + u32(is_end));
    } @else {
        var low = steps - min(steps, input_len());
        var high = min(steps, offsets_len());
        while low < high {
            let middle = low + (high - low) / 2u;
            if offsets[middle] < steps - middle {
                low = middle + 1u;
            } else {
                high = middle;
            }
        }
        return cut(steps - low, low);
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
    return boundary - 1u < output_capacity();
}

fn heads_of_span(start: cut, end: cut, is_ordered: bool) -> u32 {
    return select(IS_DISORDERED, select(0u, start.boundary + 1u, start.boundary < end.boundary), is_ordered);
}
