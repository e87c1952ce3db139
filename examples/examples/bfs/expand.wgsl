// Follows one span of edges. The first to reach a vertex pushes the spans of that vertex.
var span: Span;
frontier_pop(&span);
let distance = atomicLoad(&distances[span.origin]) + 1u;
let end = min(span.first_edge + SPAN_EDGES, starts[span.origin + 1u]);
for (var edge = span.first_edge; edge < end; edge++) {
    let found = targets[edge];
    if atomicMin(&distances[found], distance) == UNREACHED {
        for (var first = starts[found]; first < starts[found + 1u]; first += SPAN_EDGES) {
            frontier_push(Span(found, first));
        }
    }
}
