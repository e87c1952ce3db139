// Finds the largest component of the velocity, and whether the step has blown up. It compares
// bits, which order magnitudes and put NaN last, because a compiler may assume that floats are finite.

const INFINITY = 0x7f800000u;

var<workgroup> fastest: atomic<u32>;

fn magnitudes(values: vec4f) -> vec4u {
    return bitcast<vec4u>(values) & vec4(0x7fffffffu);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) local: u32) {
    var speed = 0u;
    var others = vec4(0u);
    for (var i = workgroup_index * THREADS + local; i < item_count(); i += workgroup_count() * THREADS) {
        let bits = magnitudes(vec4(velocity_x[i], velocity_y[i], velocity_z[i], temperature[i]));
        speed = max(max(speed, bits.x), max(bits.y, bits.z));
        others = max(max(others, bits.wwww), magnitudes(smoke[i]));
    }
    let runaway = min(bitcast<u32>(RUNAWAY_CELLS * grid.cell_size / settings.time_step), INFINITY);
    if speed >= runaway || any(others >= vec4(INFINITY)) {
        atomicStore(&blown_up[0], 1u);
    }
    atomicMax(&fastest, speed);
    workgroupBarrier();
    if local == 0u {
        atomicMax(&speed_bits[0], atomicLoad(&fastest));
    }
}
