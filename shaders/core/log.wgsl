// Appends one bit to the run's log, from which the host learns which nodes ran. `status[1]` counts
// the bits.
fn append_to_log(bit: bool) {
    let at = status[1];
    status[1] = at + 1u;
    status[settings.log_slot + at / 32u] |= u32(bit) << (at % 32u);
}
