//! `@if` and `@unroll` follow WGSL's scopes.

use gexec::Result;
use gexec_tests::*;

use crate::{builder, result_of};

const COUNT_TO_N: &str = "@unroll for (var k = 0u; k < N; k++) { data[i] += 1u; }";

fn with_n_of_five(body: &str) -> Result<u32> {
    result_of(builder().helpers("const N = 5u;").each(body))
}

#[test]
fn the_innermost_constant_counts() -> Result<()> {
    for (body, expected) in [
        (format!("const N = 2u; {COUNT_TO_N}"), 2),
        (format!("{COUNT_TO_N} const N = 2u;"), 5),
        (format!("{{ const N = 2u; }} {COUNT_TO_N}"), 5),
        (format!("{{ const N = N + 1u; {COUNT_TO_N} }}"), 6),
        (format!("@if(false) const N = 2u; {COUNT_TO_N}"), 5),
        (format!("@unroll for (var N = 1u; N < 3u; N++) {{ {COUNT_TO_N} }}"), 3),
        ("const N = 1u; @if(N == 1u) data[i] = 7u;".to_owned(), 7),
    ] {
        assert_eq!(with_n_of_five(&body)?, expected, "{body}");
    }
    let given = builder().constant("N", 5_u32).each(&format!("const N = 3u; {COUNT_TO_N}"));
    assert_eq!(result_of(given)?, 3);
    Ok(())
}

#[test]
fn a_loop_runs_to_a_variable_that_shadows_its_constant() -> Result<()> {
    assert_eq!(with_n_of_five(&format!("let N = 2u; {COUNT_TO_N}"))?, 2);
    assert_eq!(with_n_of_five(&format!("let N = i32(N); {COUNT_TO_N}"))?, 5);
    let from_n = "var N = 1u; @unroll for (var k = N << 1u; k < 5; k++) { data[i] += k; }";
    assert_eq!(with_n_of_five(from_n)?, 2 + 3 + 4);
    let helpers = format!("const N = 5u; fn count(i: u32, N: u32) {{ {COUNT_TO_N} }}");
    assert_eq!(result_of(builder().helpers(&helpers).each("count(i, 3u);"))?, 3);
    Ok(())
}

#[test]
fn a_condition_sees_only_constants() -> Result<()> {
    assert_eq!(with_n_of_five("let N = data[i] + 2u; @if(N == 5u) data[i] = N;")?, 2);
    Ok(())
}

#[test]
fn a_variable_cannot_stand_in_for_a_constant() {
    for body in [COUNT_TO_N, "@if(N == 2u) data[i] = 1u;"] {
        assert_error(builder().each(&format!("let N = 2u; {body}")), &["`N`", "need a constant"]);
    }
}

#[test]
fn a_chain_keeps_its_first_true_branch() -> Result<()> {
    let body = "@if(M == 0u) { data[i] += 1u; } @else @if(M <= 1u) data[i] += 2u;
        @else { data[i] += 3u; }
        data[i] += 10u;";
    for m in 0..3_u32 {
        assert_eq!(result_of(builder().constant("M", m).each(body))?, 11 + m);
    }
    Ok(())
}

#[test]
fn a_condition_drops_one_member_or_parameter() -> Result<()> {
    let helpers = "struct Three { a: u32, @if(WIDE) b: array<u32, 2>, @else b: u32, c: u32 }
        struct Two { @if(WIDE) a: u32, b: u32, c: u32 }
        fn last(@if(WIDE) a: array<u32, 2>, b: u32) -> u32 { return b; }";
    let program = builder().constant("WIDE", false).helpers(helpers);
    let body = "data[i] = Three(1u, 2u, 3u).c + Two(10u, 20u).c + last(100u);";
    assert_eq!(result_of(program.each(body))?, 123);
    Ok(())
}
