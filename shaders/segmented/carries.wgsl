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

// Takes the two entries that each span has from `serial.wgsl`. The operator is called in one place,
// on one loaded item, because NVIDIA's driver fails to compile more than that for 768 floats.
@if(!IS_STAGED) fn join_spans(group: u32, column: u32) {
    let first = group * FAN_IN;
    let end = min(first + FAN_IN, (span_count() + level.stride - 1u) / level.stride);
    let joined = 2u * first * level.stride * COLUMNS + column;
    var run = op_identity();
    var heads = 0u;
    for (var part = 2u * first; part < 2u * end; part++) {
        let entry = part / 2u * 2u * level.stride * COLUMNS + column;
        let own_heads = carries[entry].heads;
        let is_first_part = part % 2u == 0u;
        if !is_first_part || own_heads != 0u {
            run = op_combine(run, carries[entry + part % 2u * COLUMNS].value);
        }
        if is_first_part && own_heads != 0u {
            if heads == 0u {
                carries[joined].value = run;
            }
            if place_of(own_heads) < output_capacity() / COLUMNS {
                output[place_of(own_heads) * COLUMNS + column] = run;
            }
            run = op_identity();
            heads = select(heads, own_heads, heads == 0u || own_heads == 0xffffffffu);
        }
    }
    if first < end {
        carries[joined + COLUMNS].value = run;
        carries[joined].heads = heads;
    }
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
