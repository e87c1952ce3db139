// Retires the jobs of a wave, and makes ready each dependent whose last dependency is among them.

// A job with more dependents than this shares them with its workgroup.
const FEW = 8u;

// The first dependent and the count of each such job.
var<workgroup> long_lists: array<vec2u, THREADS>;
var<workgroup> long_list_count: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let at = workgroup_index * THREADS + thread;
    if at < item_count() {
        let job = wave[at];
        add_ready(job.rank, -1);
        let list = vec2(job.first_dependent, job.dependent_count);
        if job.dependent_count > FEW {
            long_lists[atomicAdd(&long_list_count, 1u)] = list;
        } else {
            unlock(list, 0u, 1u);
        }
    }
    workgroupBarrier();
    let lists = atomicLoad(&long_list_count);
    for (var k = 0u; k < lists; k++) {
        unlock(long_lists[k], thread, THREADS);
    }
}

fn unlock(list: vec2u, start: u32, stride: u32) {
    for (var k = start; k < list.y; k += stride) {
        let rank = dependents[list.x + k];
        if atomicSub(&unfinished_dependencies[rank], 1u) == 1u {
            add_ready(rank, 1);
        }
    }
}
