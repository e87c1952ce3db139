// Gives `at` back, and reports it if it is out of range. The two words from `slot` keep the least
// bound, inverted so that zero means no fault, and the largest index.
fn gexec_check(at: u32, bound: u32, slot: u32) -> u32 {
    if at >= bound {
        atomicStore(&gexec_status[0], 1u);
        atomicMax(&gexec_status[slot], ~bound);
        atomicMax(&gexec_status[slot + 1u], at);
    }
    return at;
}
