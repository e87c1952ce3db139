//! Errors about types and unsupported WGSL say what is wrong and what to do.

use gexec::prelude::*;
use gexec_tests::*;

use crate::{Words, builder};

#[test]
fn a_map_of_the_wrong_type_names_both_types() {
    let widen = GExecution::<(), Words>::build(|graph, _, words| graph.map::<u64>(words, "x"));
    let parts = ["`u32`", "`vec2<u32>`", "`u64`", "convert the expression"];
    assert_error(widen.apply(baseline(), &[1]), &parts);
}

#[test]
fn an_operator_on_arrays_says_what_to_write() {
    let sum = reduce::by(Operator::new("a + b", [0.0_f32; 8]));
    let parts = ["`+`", "`array<f32, 8>`", "helper function", "a + b"];
    let message = assert_error(sum.apply(baseline(), &[[1.0; 8]]), &parts).to_string();
    for internal in ["Array {", "Constant(", "gexec_", "helpers 2"] {
        assert!(!message.contains(internal), "{message}");
    }
}

#[test]
fn an_immediate_outside_a_whole_shader_is_refused_by_name() {
    let each = builder().helpers("var<immediate> k: u32;").each("data[i] = k;");
    assert_error(each, &["`k`", "only a whole shader", "`GUniform`"]);
}
