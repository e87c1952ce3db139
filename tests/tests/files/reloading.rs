//! Changed texts reach live plans.

use gexec::CompileOptions;

use super::*;

fn adding(files: &ShaderFiles) -> Result<GProgram<(), Words>> {
    builder().each_file(files, "add.wgsl")
}

#[test]
fn each_plan_takes_a_change_when_it_is_reloaded_and_keeps_its_state() -> Result<()> {
    let files = &files_of(&[("add.wgsl", "data[i] += 1u;")]);
    let region = &mut GBufferRegion::new(baseline());
    let (program, data) = (adding(files)?, region.upload(&[0])?);
    let mut first = program.compile(region, &(), data)?;
    let mut second = program.compile(region, &(), data)?;
    files.set("add.wgsl", "data[i] += 1u;");
    assert!(!first.reload(region)?, "the text is the same");

    let mut encoder = baseline().device().create_command_encoder(&Default::default());
    first.encode(region, &mut encoder)?;
    files.set("add.wgsl", "data[i] += 10u;");
    assert!(first.reload(region)? && !first.reload(region)?);
    first.encode(region, &mut encoder)?;
    baseline().queue().submit([encoder.finish()]);
    region.reserve(data, 100)?;
    second.run(region)?;
    assert_eq!(read(region, data)?, [12]);

    assert_error(second.reload(&mut GBufferRegion::new(baseline())), &["another region"]);
    assert!(second.reload(region)?);
    second.run(region)?;
    assert_eq!(read(region, data)?, [22]);
    Ok(())
}

/// Pushes as `push.wgsl` says. It describes its program again whenever it is traced.
fn pushing(files: &ShaderFiles) -> GExecution<(), Words> {
    let files = files.clone();
    GExecution::build(move |graph, _, input| {
        let pushed: Words = graph.transient(Size::counted(2))?;
        let push = GProgram::<(), [Words; 2]>::builder("push").over(|_, l| l[0]);
        graph.add(push.each_file(&files, "push.wgsl")?, [input, pushed])?;
        Ok(pushed)
    })
}

#[test]
fn a_reload_keeps_results_and_grown_capacities_and_a_bad_file_does_not_stop_growth() -> Result<()> {
    let files = &files_of(&[("push.wgsl", "_1_push(_0[i]);")]);
    let region = &mut GBufferRegion::new(baseline());
    let input = region.upload(&[7; 50])?;
    let (mut plan, report) = run(region, pushing(files), input)?;

    files.set("push.wgsl", "\n_1_push(_0[i] +);");
    assert_error(plan.reload(region), &["push.wgsl, line 2"]);
    assert!(!plan.reload(region)?, "an error is given once");
    assert!(plan.grow(region, &report)?);
    plan.run(region)?;

    files.set("push.wgsl", "_1_push(_0[i] + 1u);");
    assert!(plan.reload(region)?);
    assert_eq!(read(region, plan.output())?, [7; 50]);
    assert!(plan.run(region)?.wait()?.overflows().is_empty());
    assert_eq!(read(region, plan.output())?, [8; 50]);
    Ok(())
}

#[test]
fn the_last_good_version_outlasts_every_kind_of_error() -> Result<()> {
    let files = &files_of(&[("body.wgsl", "_0[i] += _1[i] + step();")]);
    files.set("step.wgsl", "fn step() -> u32 { return 1u; }");
    let gpu = &new_baseline();
    let region = &mut GBufferRegion::new(gpu);
    let (total, zeros, short) = (region.buffer(2)?, region.buffer(2)?, region.buffer(1)?);
    let program = GProgram::<(), [Words; 4]>::builder("add").over(|_, l| l[0]);
    let program = program.helpers_file(files, "step.wgsl").each_file(files, "body.wgsl")?;
    let mut plan = program.compile(region, &(), [total, zeros, zeros, short])?;
    let pipelines = gpu.pipeline_count();
    let bad_bodies = [
        ("_0[i] += nope;", "nope"),
        ("", "it is empty"),
        ("_1[i] = _2[i];", "same resource"),
        ("_0[i] += _3[i];", "at least 2 items"),
        ("_0_push(1u);", "changes its length"),
        ("_0[i] = u32(u64(_1[i]));", "SHADER_INT64"),
        ("_0[i] += stride();", "stride"),
    ];
    for ((body, cause), runs) in bad_bodies.into_iter().zip(1..) {
        files.set("body.wgsl", body);
        assert_error(plan.reload(region), &[cause]);
        assert!(!plan.reload(region)?);
        plan.run(region)?;
        assert_eq!(read(region, total)?, [runs; 2], "{body}");
        assert_eq!(gpu.pipeline_count(), pipelines, "{body}");
    }
    // The last body was only the first half of a change to two files.
    files.set("step.wgsl", "fn stride() -> u32 { return 100u; }");
    assert!(plan.reload(region)?);
    plan.run(region)?;
    assert_eq!(read(region, total)?, [107; 2]);
    Ok(())
}

/// The program of `step.wgsl` after a fixed one and before a sum, and again before a scan.
fn fusible(files: &ShaderFiles) -> Result<GExecution<(), Words, [Words; 2]>> {
    let double = GProgram::<(), [Words; 2]>::each("double", |l| l[0], "_1[i] = 2u * _0[i];")?;
    let step = GProgram::<(), [Words; 2]>::builder("step").over(|_, l| l[0]);
    let step = step.each_file(files, "step.wgsl")?;
    Ok(GExecution::build(move |graph, _, input| {
        let doubled = graph.uninit(input)?;
        let (summed, scanned) = (graph.uninit(input)?, graph.uninit(input)?);
        graph.add(&double, [input, doubled])?;
        graph.add(&step, [doubled, summed])?;
        let sum = graph.add(reduce::sum(), summed)?;
        graph.add(&step, [input, scanned])?;
        Ok([sum, graph.add(scan::inclusive(), scanned)?])
    }))
}

#[test]
fn fused_modules_take_each_change_and_the_old_ones_are_freed() -> Result<()> {
    for options in [CompileOptions::default(), as_if_large()] {
        let (files, gpu) = (&files_of(&[("step.wgsl", "_1[i] = _0[i] + 0u;")]), &new_baseline());
        let region = &mut GBufferRegion::new(gpu);
        let input = region.upload(&[1, 2, 3])?;
        let (mut plan, _) = run_with(region, fusible(files)?, input, &options)?;
        let at_first = (gpu.pipeline_count(), region.allocated_bytes(), plan.stats().merged);
        assert!(plan.stats().merged > 0);
        for addend in [1, 2, 1, 3] {
            files.set("step.wgsl", format!("_1[i] = _0[i] + {addend}u;"));
            assert!(plan.reload(region)?);
            plan.run(region)?;
            assert_eq!(read(region, plan.output()[0])?, [12 + 3 * addend]);
            assert_eq!(
                read(region, plan.output()[1])?,
                [1 + addend, 3 + 2 * addend, 6 + 3 * addend]
            );
            let now = (gpu.pipeline_count(), region.allocated_bytes(), plan.stats().merged);
            assert_eq!(now, at_first);
        }
        // This version reads its neighbours, so it must not be fused as the others were.
        files.set("step.wgsl", "_1[i] = _0[min(i + 1u, _0_len() - 1u)];");
        assert!(plan.reload(region)?);
        plan.run(region)?;
        assert_eq!(read(region, plan.output()[0])?, [16]);
    }
    Ok(())
}

#[test]
fn a_reload_frees_the_pipelines_that_were_made_ahead_for_the_old_text() -> Result<()> {
    let (files, gpu) = (&files_of(&[("add.wgsl", "data[i] += 1u;")]), &new_baseline());
    let region = &mut GBufferRegion::new(gpu);
    let data = region.upload(&[0])?;
    let twice = adding(files)?.then(adding(files)?);
    let mut plan = twice.start_compile(region, &(), data, &Default::default())?.finish(region)?;
    plan.prepare_for_growth(region, &data)?;
    let prepared = gpu.pipeline_count();

    files.set("add.wgsl", "data[i] += 2u;");
    assert!(plan.reload(region)?);
    assert!(gpu.pipeline_count() < prepared);
    plan.prepare_for_growth(region, &data)?;
    region.set_len(data, 50_000)?;
    plan.run(region)?;
    assert_eq!(read(region, data)?, [4; 50_000]);
    assert_eq!(gpu.pipeline_count(), prepared);
    Ok(())
}
