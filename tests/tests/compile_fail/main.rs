//! Mistakes that rustc refuses. `TRYBUILD=overwrite` rewrites the expected messages.

#[rustversion::attr(not(stable(1.95)), ignore = "the expected messages are those of Rust 1.95")]
#[test]
fn wrong_element_types_and_layouts_fail_in_rustc() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/cases/*.rs");
}
