// Whether the condition of a gate or a loop holds. `status[0]` tells whether there was any fault.
fn condition_holds() -> bool {
    var number = resolve(source[count.word], count);
    if settings.tests_faults != 0u {
        number = status[0];
    }
    return (number == settings.compared) != (settings.negated != 0u);
}
