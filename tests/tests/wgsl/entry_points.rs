//! An entry point is guarded wherever it is written.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::{Words, builder, result_of};

const MAIN: &str = "@compute @workgroup_size(1) fn main() { _0[workgroup_index] = next(); }";

#[test]
fn a_kernels_entry_point_in_its_helpers_obeys_the_gate() -> Result<()> {
    let program = GProgram::<(), (Words, Words)>::builder("next").over(|_, l| l.0).helpers(MAIN);
    let gated = program.kernel("fn next() -> u32 { return _0[0] + 1u; }")?.when(|l| l.1);
    for (flag, expected) in [(0, 5), (1, 6)] {
        assert_eq!(gated.apply(baseline(), (&[5], &[flag]))?.0, [expected]);
    }
    Ok(())
}

#[test]
fn an_each_program_refuses_one() {
    let program = builder().helpers("@compute @workgroup_size(1) fn main() {}").each("");
    assert_error(program, &["cannot have one", "`kernel`", "helpers, line 1"]);
}

#[test]
fn the_chosen_one_decides_what_is_written() -> Result<()> {
    let kernel = "@compute @workgroup_size(1) fn swap() { _0[workgroup_index] = _1[0]; }
        @workgroup_size(1) @compute fn step(@builtin(workgroup_id) id: vec3u) {
            _1[id.x] = _0[workgroup_index];
        }";
    let program = || GProgram::<(), (Words, Words)>::builder("two").over(|_, l| l.0);
    let step = program().entry_point("step").kernel(kernel)?;
    assert_eq!(step.apply(baseline(), (&[1], &[2]))?, (vec![1], vec![1]));
    assert_error(program().kernel(kernel), &[r#"["swap", "step"]"#]);
    Ok(())
}

#[test]
fn a_function_that_is_never_called_is_still_checked() -> Result<()> {
    let with = |unused: &str| result_of(builder().helpers(unused).each("data[i] = 1u;"));
    assert_eq!(with("fn unused() { data_push(1u); }")?, 1);
    assert_error(with("fn unused() { typo(); }"), &["typo"]);
    Ok(())
}
