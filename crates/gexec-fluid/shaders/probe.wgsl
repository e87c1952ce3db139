// `potential` is the correction that a V-cycle proposes. The terms are for `steer.wgsl`.
fn terms(at: u32, cell: vec3i) -> vec4f {
    let own = potential[at];
    let drained = -rise_round(cell, links[at], own);
    var overlap = 0.0;
    if loop_iteration() > 0u {
        overlap = dot(own, drain[at]);
    }
    return vec4(dot(own, excess[at]), dot(own, drained), overlap, 0.0);
}
