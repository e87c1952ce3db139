// Opens a gate if the gate round it is open and its condition holds.
var is_open = false;
if gate != 0u {
    is_open = condition_holds();
    append_to_log(is_open);
}
opened[0] = u32(is_open);
