// Adds what earlier spans have of a segment to the total that a later span wrote for it.
//
// One dispatch joins each `FAN_IN` entries of `carries` that lie `level.stride` apart, and leaves
// the entry of the joined span in place of the first. The next one goes on with those. A workgroup
// joins small items together, and a single invocation joins wide ones.

fn span_count() -> u32 {
    return steps / level.span + u32(steps % level.span != 0u);
}

// Where the first total of an entry's span is, which is past any output if there is none.
fn place_of(heads: u32) -> u32 {
    return heads - 2u;
}

fn report(group: u32, heads: u32) {
    @if(!HAS_RANKS) if group == 0u {
        is_disordered[0] = u32(heads == 0xffffffffu);
    }
}

@if(IS_STAGED) fn join_spans(group: u32) {
    let at = (group * FAN_IN + workgroup_thread) * level.stride;
    // The product wraps for the invocations that are far past the last span.
    let is_span = group * FAN_IN + workgroup_thread < (span_count() + level.stride - 1u) / level.stride;
    var entry = op_identity();
    if is_span {
        entry = carries[at];
    }
    let scanned = workgroup_scan(entry);
    let place = place_of(entry.heads);
    if place < output_capacity() {
        output[place] = op_combine_values(scanned.exclusive.value, output[place]);
    }
    if workgroup_thread == 0u {
        if is_span {
            carries[at] = scanned.total;
        }
        report(group, scanned.total.heads);
    }
}

@if(!IS_STAGED) fn join_spans(group: u32) {
    let end = min((group + 1u) * FAN_IN, (span_count() + level.stride - 1u) / level.stride);
    var run = op_identity();
    var heads = 0u;
    for (var entry = group * FAN_IN; entry < end; entry++) {
        let own_heads = carries[entry * level.stride].heads;
        let place = place_of(own_heads);
        var later = carries[entry * level.stride].value;
        if place < output_capacity() {
            later = output[place];
        }
        run = op_combine(run, later);
        if place < output_capacity() {
            output[place] = run;
        }
        if own_heads != 0u {
            run = carries[entry * level.stride].value;
        }
        heads = select(heads, own_heads, heads == 0u || own_heads == 0xffffffffu);
    }
    if group * FAN_IN < end {
        carries[group * FAN_IN * level.stride].value = run;
        carries[group * FAN_IN * level.stride].heads = heads;
    }
    report(group, heads);
}

@if(IS_STAGED) @compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    join_spans(workgroup_index);
}

@if(!IS_STAGED) @compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    join_spans(workgroup_index * WORKGROUP_THREADS + thread);
}
