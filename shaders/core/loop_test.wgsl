// The test before an iteration of a loop, or after its last one.
//
// `state[0]` is the gate of the loop's body. `state[1]` is the phase at the last test that the
// loop reached: which arrangement of its buffers holds the carried state. `state[2]` counts the
// iterations, so that the tests of all iterations have the same settings.
if settings.has_started == 0u {
    state[0] = gate;
    state[1] = 0u;
    state[2] = 0u;
}
if state[0] != 0u {
    let is_done = condition_holds();
    let goes_on = !is_done && state[2] < settings.limit;
    state[0] = u32(goes_on);
    state[1] = settings.phase;
    state[2] += u32(goes_on);
    status[settings.slot] += u32(goes_on);
    status[settings.slot + 1u] |= u32(!is_done && !goes_on);
    append_to_log(goes_on);
}
