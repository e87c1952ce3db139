use crate::passes::testing::Sketch;

/// Too many items for one workgroup, and too few to give an invocation several.
const MEDIUM: u64 = 100_000;
const NEIGHBOUR: &str = "b[i] = a[(i + 1u) % a_len()];";

/// `first` from `input` to a transient, and `second` from there to `output`.
fn chain(len: u64, first: &str, second: &str) -> Sketch {
    let mut sketch = Sketch::new();
    let (input, output) = (sketch.buffer("input", len), sketch.buffer("output", len));
    let between = sketch.transient("between", len);
    sketch.each("first", first, &[input, between]);
    sketch.each("second", second, &[between, output]);
    sketch
}

#[test]
fn a_transient_between_two_programs_becomes_a_register() {
    let expected = [
        "for each item (between not stored):",
        "    run first(input, between) over 100000",
        "    run second(between, output) over 100000",
    ];
    chain(MEDIUM, NEIGHBOUR, "b[i] = a[i];").assert_after("merge", &expected);
}

#[test]
fn a_reader_of_other_items_waits_for_a_dispatch_or_a_barrier() {
    let apart =
        ["run first(input, between) over 100000", "run second(between, output) over 100000"];
    let ir = chain(MEDIUM, "b[i] = a[i];", NEIGHBOUR).assert_after("merge", &apart);
    assert!(ir.optimised.kept_apart[0].obstacle.contains("other items"));
    let serial = [
        "in one workgroup:",
        "    run first(input, between) over 100",
        "    barrier",
        "    run second(between, output) over 100",
    ];
    chain(100, "b[i] = a[i];", NEIGHBOUR).assert_after("merge", &serial);
}

#[test]
fn programs_do_not_meet_across_a_node_that_must_run_between_them() {
    let mut sketch = Sketch::new();
    let [a, b] = ["a", "b"].map(|name| sketch.buffer(name, MEDIUM));
    sketch.each("first", "a[i] += 1u;", &[a]);
    sketch.each("shift", NEIGHBOUR, &[a, b]);
    sketch.each("last", "a[i] += 1u;", &[a]);
    assert!(!sketch.through("merge").has_linked_ops());
}

#[test]
fn an_outer_loop_does_not_take_the_place_of_the_inner_one_that_begins_it() {
    let mut sketch = Sketch::new();
    let a = sketch.buffer("a", 100);
    sketch.repeat(7, |sketch, _| {
        sketch.repeat(41, |sketch, _| sketch.each("inner", "a[i] += 1u;", &[a]));
        sketch.each("outer", "a[i] *= 3u;", &[a]);
    });
    let expected = [
        "7 times:",
        "    in one workgroup, 41 times:",
        "        run repeat/repeat/inner(a) over 100",
        "    run repeat/outer(a) over 100",
    ];
    sketch.assert_after("merge", &expected);
}
