// Sums four terms at once, in a fixed order, so that a step gives the same bits every time.
// With `OVER_QUADS`, each workgroup adds up `terms` for its quads. Without, one workgroup adds
// up those sums, and passes them to `conclude`.

var<workgroup> shares: array<vec4f, THREADS>;

// The result is for the first invocation.
fn workgroup_sum(local: u32, share: vec4f) -> vec4f {
    var sum = share;
    shares[local] = sum;
    workgroupBarrier();
    if local < 16u {
        @unroll for (var k = 1u; k < THREADS / 16u; k++) {
            sum += shares[local + 16u * k];
        }
        shares[local] = sum;
    }
    workgroupBarrier();
    if local == 0u {
        @unroll for (var k = 1u; k < 16u; k++) {
            sum += shares[k];
        }
    }
    return sum;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) local: u32) {
    var share = vec4(0.0);
    @if(OVER_QUADS) {
        let at = workgroup_index * THREADS + local;
        if at < item_count() {
            let row = at / u32(quads_per_row());
            let height = u32(grid.size.y);
            share = terms(at, first_cell(vec3(at % u32(quads_per_row()), row % height, row / height)));
        }
    } @else {
        for (var at = local; at < sums_len(); at += THREADS) {
            share += sums[at];
        }
    }
    let sum = workgroup_sum(local, share);
    if local == 0u {
        @if(OVER_QUADS) sums[workgroup_index] = sum;
        @else conclude(sum);
    }
}
