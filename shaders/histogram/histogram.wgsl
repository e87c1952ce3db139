// Adds each bin number of `input` to `counts`, and ignores those past the last bin.
//
// With `COPIES` above zero the workgroup counts in its own memory first. Neighbouring invocations
// use different copies, which lie in different banks, so skewed data is as fast as any. With few
// copies or none, each invocation merges runs of equal bins instead.

const MERGES = COPIES < 16u;

@if(COPIES > 0u) var<workgroup> own_counts: array<atomic<u32>, ROOM * COPIES>;
var<private> own_copy: u32;
var<private> run_bin: u32;
var<private> run_length: u32;

fn add(bin: u32, count: u32) {
    if bin < counts_len() {
        @if(COPIES > 0u) atomicAdd(&own_counts[bin * COPIES + own_copy], count);
        @else atomicAdd(&counts[bin], count);
    }
}

fn end_run() {
    if run_length > 0u {
        add(run_bin, run_length);
    }
    run_length = 0u;
}

fn visit(bin: u32) {
    @if(MERGES) {
        if bin != run_bin {
            end_run();
        }
        run_bin = bin;
        run_length++;
    }
    @else add(bin, 1u);
}

fn sweep_begin(workgroup: u32, thread: u32, lanes: u32) {
    @if(COPIES > 0u) {
        own_copy = thread % COPIES;
        for (var at = thread; at < counts_len() * COPIES; at += WORKGROUP_THREADS) {
            atomicStore(&own_counts[at], 0u);
        }
        workgroupBarrier();
    }
}

fn sweep_end(workgroup: u32, thread: u32) {
    end_run();
    @if(COPIES > 0u) {
        workgroupBarrier();
        for (var bin = thread; bin < counts_len(); bin += WORKGROUP_THREADS) {
            var count = 0u;
            @unroll for (var k = 0u; k < COPIES; k++) {
                count += atomicLoad(&own_counts[bin * COPIES + (k + thread) % COPIES]);
            }
            @if(IS_ALONE) atomicStore(&counts[bin], count);
            @else if count > 0u {
                atomicAdd(&counts[bin], count);
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    sweep_begin(workgroup_index, thread, 1u);
    sweep(workgroup_index, thread);
    sweep_end(workgroup_index, thread);
}
