// Moves the solution along the new direction. `potential` is the correction that a V-cycle
// proposes, and the terms are for `judge.wgsl`.
fn terms(at: u32, cell: vec3i) -> vec4f {
    var along = potential[at];
    var drained = -rise_round(cell, links[at], along);
    if loop_iteration() > 0u {
        along += progress[0].memory * direction[at];
        drained += progress[0].memory * drain[at];
    }
    let improved = solution[at] + progress[0].stride * along;
    let left = excess[at] - progress[0].stride * drained;
    if loop_iteration() + 1u < max_cycles {
        direction[at] = along;
        drain[at] = drained;
    }
    solution[at] = improved;
    excess[at] = left;
    return vec4(dot(left, left), 0.0, dot(improved, vec4(1.0)), dot(vec4f(is_live(links[at])), vec4(1.0)));
}
