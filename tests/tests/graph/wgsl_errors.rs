//! WGSL errors point at the line that the user wrote.

use gexec::prelude::*;
use gexec::{Error, ProgramBuilder, Result};
use gexec_tests::*;

use crate::common::*;

fn builder() -> ProgramBuilder<(), Step> {
    GProgram::builder("faulty").over(|_, l: &Step| l.input)
}

/// Faults that the tokenizer, the parser and the validator find, each with its column.
const FAULTS: [(&str, usize, &str); 6] = [
    ("let ä = 1u; _ = missing;", 17, "missing"),
    ("let a = 1u + * 2u);", 18, "does not close"),
    ("let a: f32 = 1u;", 5, "f32"),
    ("var a = 1u; var b = vec3f(); _ = a * b;", 34, "vec3<f32>"),
    ("var a = 1i; if a { }", 13, "bool"),
    ("@unroll for (var k = 0u; k < 2u; k++) { _ = k + typo; }", 49, "typo"),
];

#[track_caller]
fn assert_at<T>(result: Result<T>, role: &str, place: (usize, usize), parts: &[&str]) {
    let error = assert_error(result, parts);
    let message = error.to_string();
    assert!(matches!(error, Error::Wgsl { position: Some(at), .. } if at == place), "{message}");
    assert!(
        message.contains(&format!("{role}, line {}, column {}", place.0, place.1)),
        "{message}"
    );
    assert!(!message.contains("gexec_") && !message.contains("kind:"), "{message}");
}

#[test]
fn in_all_three_forms_and_in_helpers() {
    for (line, column, word) in FAULTS {
        let (place, parts) = ((3, column), ["`faulty`", line, word]);
        let within = |header: &str| format!("/* one\r\n two */ {header} {{\n{line}\n}}");
        let main = within("@compute @workgroup_size(1) fn main()");
        assert_at(builder().each(&within("")), "body", place, &parts);
        assert_at(builder().kernel(&main), "kernel", place, &parts);
        let helpers = builder().helpers("const A = 1;").helpers(&within("fn helper()"));
        assert_at(helpers.each("helper();"), "helpers 2", place, &parts);
        if !line.starts_with('@') {
            assert_at(builder().wgsl(&main), "shader", place, &parts);
        }
    }
}

#[test]
fn in_maps_and_their_helpers() {
    let map = |expression: Expression| {
        let region = &mut new_region();
        let input = region.buffer::<i32>(1)?;
        plan_of(region, move |graph| {
            graph.named("stage", |graph| graph.map::<u32>(input, expression.clone()))
        })
    };
    assert_at(map("1u +\n  typo".into()), "expression", (2, 3), &["`stage/map`", "typo"]);
    assert_at(map("\n x * 2u".into()), "expression", (2, 2), &["`i32`", "`u32`"]);
    assert_at(map(" f32(x)".into()), "expression", (1, 2), &["f32", "u32"]);
    assert_at(map("1u; 2u".into()), "expression", (1, 3), &["one expression"]);
    assert_at(
        map(Expression::new("f()").helpers("fn f() -> u32 {\n return typo; }")),
        "helpers",
        (2, 9),
        &[],
    );
    assert_error(map("// nothing".into()), &["empty"]);
}

#[test]
fn at_the_end_of_a_body_and_on_a_read_only_field() {
    assert_at(builder().each("output[i] = 1u\n"), "body", (1, 15), &["`;`"]);
    assert_at(builder().each("\nif true {"), "body", (2, 9), &["never closed"]);
    assert_at(builder().each("output[i] = f32(i);"), "body", (1, 1), &["type"]);
    assert_at(builder().each("output_push(1.5);"), "body", (1, 13), &["u32"]);
    let uniform = GProgram::<(), GUniform<u32>>::each("faulty", |_| 1, "\n  data = 1u;");
    assert_at(uniform, "body", (2, 3), &[]);
}
