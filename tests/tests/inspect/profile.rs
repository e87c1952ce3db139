use std::time::Duration;

use gexec::prelude::*;
use gexec::{Profile, Result, wgpu};
use gexec_tests::*;
use serde_json::Value;

use crate::{HOSTILE, Items, Step, bump, step};

/// Calls `test` with timestamps inside passes, and again with timestamps only round them.
fn with_both_timers(test: impl Fn(&mut GBufferRegion) -> Result<()>) {
    let per_pass = Gpu::request_with(|descriptor| {
        descriptor.required_features = wgpu::Features::TIMESTAMP_QUERY;
    });
    for gpu in [fast(), &per_pass.block_on().unwrap()] {
        test(&mut GBufferRegion::new(gpu)).unwrap();
    }
}

fn trace_events(profile: &Profile) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&profile.to_trace()).unwrap();
    trace["traceEvents"].as_array().unwrap()[1..].to_vec()
}

#[test]
fn nodes_groups_and_iterations_are_summed() {
    let pipeline = GExecution::<(), Step>::build(|graph, _, layout| {
        graph.add(step("copy", "output[i] = input[i];"), layout)?;
        let items = Items { items: layout.output };
        graph.named("solve", |graph| {
            graph.repeat(5, items, |graph, items| graph.add(bump("bump"), items))?;
            graph.add(bump("last"), items)
        })
    });
    with_both_timers(|region| {
        let layout = Step { input: region.upload(&[1; 1000])?, output: region.buffer(1000)? };
        let profile =
            pipeline.compile_with(region, &(), layout, &unoptimised())?.profile(region)?.wait()?;
        assert_eq!(read(region, layout.output)?, [7; 1000]);

        let rows = profile.timings().iter();
        let rows: Vec<_> =
            rows.map(|t| (t.name(), t.is_group(), t.dispatches(), t.bytes())).collect();
        let expected = [
            ("copy", false, 1, 8000),
            ("solve", true, 6, 24_000),
            ("solve/repeat", true, 5, 20_000),
            ("solve/repeat/bump", false, 5, 20_000),
            ("solve/last", false, 1, 4000),
        ];
        assert_eq!(rows, expected);
        let timing = |name| profile.timing(name).unwrap();
        assert!(profile.total() > Duration::ZERO);
        assert_eq!(timing("copy").time() + timing("solve").time(), profile.total());
        assert!((timing("copy").share() + timing("solve").share() - 1.0).abs() < 1e-9);
        let table = profile.to_string();
        assert!(table.contains("\n    bump ") && table.contains("32.00 kB"), "{table}");

        let events = trace_events(&profile);
        let shape: String = events.iter().map(|event| event["ph"].as_str().unwrap()).collect();
        assert_eq!(shape, format!("BEBB{}EBEE", "BE".repeat(5)));
        assert!(events.is_sorted_by_key(|event| event["ts"].as_f64().unwrap()));
        Ok(())
    });
}

#[test]
fn a_run_can_have_more_dispatches_than_a_query_set_holds() {
    let count = wgpu::QUERY_SET_MAX_QUERIES + 1;
    let pipeline = bump("bump").repeat(move |_| count);
    with_both_timers(|region| {
        let items = region.upload(&[0])?;
        let profile = pipeline
            .compile_with(region, &(), Items { items }, &as_if_large())?
            .profile(region)?
            .wait()?;
        assert_eq!(read(region, items)?, [count]);
        assert_eq!(profile.timing("repeat/bump").unwrap().dispatches(), count as usize);
        let events = trace_events(&profile);
        let time = |from_end: usize| events[events.len() - from_end]["ts"].as_f64().unwrap();
        assert!(time(1) > time(100), "the last set was read too");
        Ok(())
    });
}

#[test]
fn a_run_with_nothing_to_do_has_an_empty_profile() {
    with_both_timers(|region| {
        let items = region.upload(&[1, 2])?;
        let mut plan = bump("bump").compile(region, &(), Items { items })?;
        region.write(items, &[])?;
        let profile = plan.profile(region)?.wait()?;
        assert_eq!((profile.timings().len(), profile.total()), (0, Duration::ZERO));
        assert!(trace_events(&profile).is_empty());
        Ok(())
    });
}

#[test]
fn a_device_without_timestamps_is_an_error_and_runs_nothing() -> Result<()> {
    let region = &mut GBufferRegion::new(baseline());
    let items = region.upload(&[1])?;
    let mut plan = bump("bump").compile(region, &(), Items { items })?;
    assert_error(plan.profile(region), &["no timestamps", "TIMESTAMP_QUERY"]);
    plan.run(region)?;
    assert_eq!(read(region, items)?, [2]);
    Ok(())
}

#[test]
fn hostile_names_stay_text() -> Result<()> {
    let region = &mut GBufferRegion::new(fast());
    let items = Items { items: region.upload(&[1])? };
    let pipeline = bump(HOSTILE).named(HOSTILE);
    let profile = pipeline.compile(region, &(), items)?.profile(region)?.wait()?;
    assert_eq!(trace_events(&profile)[1]["name"], HOSTILE);
    let table = profile.to_string();
    assert_eq!(table.lines().count(), 4);
    assert!(!table.contains('\u{1b}'));
    Ok(())
}

#[test]
fn only_the_iterations_that_ran_are_counted() {
    let decrement = GProgram::<(), Items>::each("down", |l| l.items, "items[i] -= 1u;").unwrap();
    with_both_timers(|region| {
        // The first loop is too short to be rolled.
        for max in [9, 300] {
            let layout = Items { items: region.upload(&[7])? };
            let count_down = decrement.repeat_until(move |_| max, |l| !Flag::from(l.items));
            let profile = count_down
                .compile_with(region, &(), layout, &as_if_large())?
                .profile(region)?
                .wait()?;
            let dispatches = |name| profile.timing(name).unwrap().dispatches();
            assert_eq!([dispatches("loop/down"), dispatches("loop/test")], [7, 8]);
        }
        Ok(())
    });
}
