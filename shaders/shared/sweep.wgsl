// Calls `visit(item)` for every item of `input` in the section, in no particular order, from a capped number of
// workgroups. Each invocation has `ROWS` loads of 16 bytes in flight.
//
// The kernel calls its own `sweep_begin` before `sweep`, and its own `sweep_end` after. When it is
// fused with other programs, gexec calls those and `sweep_item` from an entry point of its own.

const SWEEP_QUADS = WORKGROUP_THREADS * ROWS;

fn sweep_item(i: u32) {
    visit(input[i]);
}

fn sweep(workgroup: u32, thread: u32) {
    let start = gexec_section_start() / 4u;
    let quads = gexec_section_items() / 4u;
    for (var first = workgroup * SWEEP_QUADS; first < quads; first += workgroup_count() * SWEEP_QUADS) {
        var rows: array<array<input_item, 4>, ROWS>;
        // Clamped and not guarded, because a branch round each load would make them take turns.
        @unroll for (var row = 0u; row < ROWS; row++) {
            rows[row] = input_load4(start + min(first + row * WORKGROUP_THREADS + thread, quads - 1u));
        }
        @unroll for (var row = 0u; row < ROWS; row++) {
            if first + row * WORKGROUP_THREADS + thread < quads {
                @unroll for (var k = 0u; k < 4u; k++) {
                    visit(rows[row][k]);
                }
            }
        }
    }
    if workgroup == 0u && 4u * quads + thread < gexec_section_items() {
        sweep_item(4u * (start + quads) + thread);
    }
}
