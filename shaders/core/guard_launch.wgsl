// Copies dispatch arguments, and reports those past the device's limit, which wgpu would skip
// in silence.
var groups = vec3(source[settings.word], source[settings.word + 1u], source[settings.word + 2u]);
groups *= u32(gate != 0u);
let longest = max(groups.x, max(groups.y, groups.z));
if gate != 0u {
    append_to_log(longest > settings.limit);
}
if longest > settings.limit {
    status[0] = 1u;
    status[settings.slot] = longest;
    status[settings.slot + 1u] = settings.limit;
    groups = vec3(0u);
}
arguments[0] = groups.x;
arguments[1] = groups.y;
arguments[2] = groups.z;
