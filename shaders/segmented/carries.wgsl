// Adds what earlier spans have of a segment to the total that a later span wrote for it.
//
// One dispatch joins each `FAN_IN` spans into one, and the next goes on with those. A workgroup joins
// small items together, in place, so their entries lie `level.stride` apart. A single invocation
// joins wide ones.

fn span_count() -> u32 {
    return steps / level.span + u32(steps % level.span != 0u);
}

// Where the first total of an entry's span is, which is past any output if there is none.
fn place_of(heads: u32) -> u32 {
    return heads - 2u;
}

fn report(is_first: bool, heads: u32) {
    @if(!HAS_RANKS) if is_first {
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
    let place = place_of(entry.heads);
    var own_part = op_identity().value;
    if place < output_capacity() {
        own_part = output[place];
    }
    let scanned = workgroup_scan(entry);
    if place < output_capacity() {
        output[place] = op_combine_values(scanned.exclusive.value, own_part);
    }
    if workgroup_thread == 0u {
        if is_span {
            carries[at] = scanned.total;
        }
        report(group == 0u, scanned.total.heads);
    }
}

// Takes the two entries that each span has in `parts`, and writes two for the joined span. The loop is
// like that of `serial.wgsl`: NVIDIA's driver fails to compile other forms of it for 768 floats.
@if(!IS_STAGED) fn join_spans(group: u32, column: u32) {
    let first = group * FAN_IN;
    let end = min(first + FAN_IN, (span_count() + level.stride - 1u) / level.stride);
    if first >= end {
        report(group == 0u && column == 0u, 0u);
        return;
    }
    let first_part = 2u * group * COLUMNS + column;
    var run = op_identity();
    var heads = 0u;
    // A span takes three turns: its first part, its first boundary, and its last part.
    for (var turn = 3u * first; turn < 3u * end; turn++) {
        let entry = turn / 3u * 2u * COLUMNS + column;
        let own_heads = parts[entry].heads;
        turn += select(0u, 2u, own_heads == 0u);
        if turn % 3u == 1u {
            if heads == 0u {
                carries[first_part].value = run;
            }
            if place_of(own_heads) < output_capacity() / COLUMNS {
                output[place_of(own_heads) * COLUMNS + column] = run;
            }
            run = op_identity();
            heads = select(heads, own_heads, heads == 0u || own_heads == 0xffffffffu);
        } else {
            run = op_combine(run, parts[entry + turn % 3u / 2u * COLUMNS].value);
        }
    }
    carries[first_part + COLUMNS].value = run;
    carries[first_part].heads = heads;
    report(group == 0u && column == 0u, heads);
}

@if(IS_STAGED) @compute @workgroup_size(WORKGROUP_THREADS)
fn main(ids: workgroup_ids) {
    join_workgroup(ids);
    join_spans(workgroup_index);
}

@if(!IS_STAGED) @compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let invocation = workgroup_index * WORKGROUP_THREADS + thread;
    join_spans(invocation / COLUMNS, invocation % COLUMNS);
}
