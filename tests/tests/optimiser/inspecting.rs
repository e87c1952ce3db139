//! Taps, profiles, errors and overflow reports still speak of the user's own nodes.

use gexec::prelude::*;
use gexec_tests::{assert_error, assert_same, fast, on_both_paths, read, run};

use crate::common::*;

fn double_add() -> GExecution<(), Floats> {
    stage::<f32, f32>("double", "x * 2.0").then(stage("add", "x + 10.0"))
}

#[test]
fn a_tap_shows_what_was_only_in_a_register() {
    on_both_paths(|region| {
        let (data, input) = (floats(LARGE), region.upload(&floats(LARGE))?);
        let mut plan = same_both_ways(region, &double_add(), input)?;
        let doubled = plan.tap::<f32>(region, "double")?;
        plan.run(region)?;
        assert_same(&read(region, doubled)?, &Vec::from_iter(data.iter().map(|x| x * 2.0)), "tap");
        Ok(())
    });
}

#[test]
fn a_profile_has_each_node_of_a_shared_dispatch() -> gexec::Result<()> {
    let region = &mut GBufferRegion::new(fast());
    let input = region.upload(&floats(LARGE))?;
    let profile =
        same_both_ways(region, &double_add().named("both"), input)?.profile(region)?.wait()?;
    let [both, double, add] =
        ["both", "both/double", "both/add"].map(|name| profile.timing(name).unwrap());
    assert_eq!([both, double, add].map(gexec::Timing::dispatches), [1; 3]);
    assert_eq!([double.time() + add.time(), both.time()], [profile.total(); 2]);
    Ok(())
}

#[test]
fn an_overflow_taints_what_a_fused_reader_computes() {
    on_both_paths(|region| {
        let keep = GProgram::<(), Io>::each("keep", |io| io.input, "output_push(input[i]);")?;
        let io = Io { input: region.upload(&floats(100))?, output: region.counted(10)? };
        let (mut plan, report) = run(region, keep.map(|io| io.output).then(double_add()), io)?;
        assert_dispatches(&plan, 1);
        assert_error(read(region, plan.output()), &["output", "100"]);
        assert!(plan.grow(region, &report)?);
        region.write(io.output, &[])?;
        plan.run(region)?;
        assert_eq!(read(region, plan.output())?.len(), 100);
        Ok(())
    });
}

#[test]
fn a_limit_is_the_error_of_the_node_that_passes_it() -> gexec::Result<()> {
    let region = &mut GBufferRegion::new(gexec_tests::baseline());
    let input = region.upload(&floats(LARGE))?;
    let wide = GProgram::<(), Floats>::builder("wide").over(|_, data| *data);
    let pipeline = double_add().then(wide.workgroup_size([512, 1, 1]).each("data[i] += 1.0;")?);
    assert_error(
        pipeline.compile(region, &(), input),
        &["node `wide`", "max_compute_workgroup_size_x"],
    );
    Ok(())
}
