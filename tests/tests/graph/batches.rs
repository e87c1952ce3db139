//! Runs that are submitted in several command buffers: to their end, and in slices.

use gexec::prelude::*;
use gexec::{CompileOptions, Error, Report, Result, SlicedRun};
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::common::*;

type Finish = fn(&mut GPlan<Words>, &mut GBufferRegion) -> Result<Report>;

const WAYS: [Finish; 4] = [
    |plan, region| plan.run(region)?.wait(),
    |plan, region| plan.run_to_end(region),
    |plan, region| plan.run_to_end_async(region).block_on(),
    |plan, region| finish(&mut plan.run_in_slices(region, 5)?, plan, region),
];

fn finish(
    run: &mut SlicedRun,
    plan: &mut GPlan<Words>,
    region: &mut GBufferRegion,
) -> Result<Report> {
    loop {
        if let Some(report) = run.advance(plan, region, 5)? {
            return Ok(report);
        }
        std::thread::yield_now();
    }
}

/// Takes one off `left` until it is zero, and calls `body` each time.
fn count_down(
    graph: &mut Graph<'_>,
    max: u32,
    left: Words,
    mut body: impl FnMut(&mut Graph<'_>) -> Result<()>,
) -> Result<()> {
    let decrement = in_place("decrement", "data[i] -= 1u;");
    graph.repeat_until(
        max,
        (),
        |_| !Flag::from(left),
        |graph, ()| {
            body(graph)?;
            graph.add(&decrement, left).map(drop)
        },
    )
}

/// A plan that adds `addend` to `total` for each of `left`, which is 200.
struct Adding {
    region: GBufferRegion,
    plan: GPlan<Words>,
    left: Words,
    addend: Words,
    total: Words,
}

impl Adding {
    fn new() -> Result<Self> {
        let mut region = new_region();
        let [left, addend, total] = [200, 1, 0].map(|word| region.upload(&[word]).unwrap());
        let plan = plan_with(&mut region, &as_if_large(), move |graph| {
            let (add, layout) =
                (step("add", "output[i] += input[i];"), Step { input: addend, output: total });
            count_down(graph, 1000, left, |graph| graph.add(&add, layout).map(drop))?;
            Ok(total)
        })?;
        Ok(Self { region, plan, left, addend, total })
    }

    fn start(&mut self) -> Result<SlicedRun> {
        self.plan.run_in_slices(&mut self.region, 5)
    }

    fn finish(&mut self, run: &mut SlicedRun) -> Result<Report> {
        finish(run, &mut self.plan, &mut self.region)
    }

    #[track_caller]
    fn assert_incomplete(&self) {
        assert_error(read(&self.region, self.total), &["has not come to its end"]);
    }

    /// Asserts that the plan works again once its state has been written.
    fn assert_recovers(&mut self) -> Result<()> {
        for (buffer, word) in [(self.left, 200), (self.addend, 1), (self.total, 0)] {
            self.region.write(buffer, &[word])?;
        }
        assert!(self.plan.run_to_end(&mut self.region)?.finished());
        assert_eq!(read(&self.region, self.total)?, [200]);
        Ok(())
    }
}

#[test]
fn every_way_gives_the_same_for_several_nested_and_unrolled_loops() -> Result<()> {
    [CompileOptions::default(), as_if_large(), unoptimised()].iter().try_for_each(several_loops)
}

fn several_loops(options: &CompileOptions) -> Result<()> {
    let mix = in_place("mix", "data[i] = data[i] * 31u + loop_iteration();");
    let region = &mut new_region();
    let mut plan = plan_with(region, options, move |graph| {
        let [hash, outer, inner] = [(); 3].map(|()| graph.transient::<u32>(1).unwrap());
        graph.fill(outer, 3)?;
        count_down(graph, 20, outer, |graph| {
            graph.fill(inner, 70)?;
            count_down(graph, 300, inner, |graph| graph.add(&mix, hash).map(drop))
        })?;
        // A uniform that differs in each iteration keeps this loop from being rolled.
        graph.fill(outer, 50)?;
        count_down(graph, 400, outer, |graph| {
            let number = graph.uniform(graph.iteration())?;
            graph.add(add_uniform(), (hash, number)).map(drop)
        })?;
        graph.fill(outer, 500)?;
        count_down(graph, 150, outer, |graph| graph.add(&mix, hash).map(drop))?;
        Ok(hash)
    })?;
    let mixed = |hash: u32, number| hash.wrapping_mul(31).wrapping_add(number);
    let hash = (0..3).flat_map(|_| 0..70).fold(0, mixed).wrapping_add((0..50).sum());
    for way in WAYS {
        let report = way(&mut plan, region)?;
        let loops = report.loops().iter().map(|each| (each.iterations, each.finished));
        assert_eq!(Vec::from_iter(loops), [(3, true), (210, true), (50, true), (150, false)]);
        assert_eq!(read(region, plan.output())?, [(0..150).fold(hash, mixed)]);
    }
    Ok(())
}

#[test]
fn every_way_reports_an_overflow_and_leaves_its_taint() -> Result<()> {
    for way in WAYS {
        let region = &mut new_region();
        let (left, found) = (region.upload(&[100])?, region.counted(60)?);
        let mut plan = plan_of(region, move |graph| {
            let layout = Step { input: left, output: found };
            count_down(graph, 500, left, |graph| graph.add(push(), layout).map(drop))?;
            Ok(found)
        })?;
        let report = way(&mut plan, region)?;
        assert_eq!(report.overflows()[0].needed, 100);
        assert!(matches!(read(region, found), Err(Error::Overflow { .. })));
        assert_eq!(read(region, left)?, [0]);

        assert!(plan.grow(region, &report)?);
        region.write(left, &[100])?;
        region.set_len(found, 0)?;
        assert!(way(&mut plan, region)?.overflows().is_empty());
        assert_eq!(read(region, found)?, Vec::from_iter((1..=100).rev()));
    }
    Ok(())
}

#[test]
fn what_an_unfinished_run_writes_is_tainted_until_its_end() -> Result<()> {
    let mut adding = Adding::new()?;
    let mut run = adding.start()?;
    adding.assert_incomplete();
    assert_eq!(adding.region.read_truncated(adding.total)?.wait()?, [2]);
    assert_eq!(read(&adding.region, adding.addend)?, [1]);

    // Another plan may read the run's buffers, and work on others, in the meantime.
    let copy = adding.region.buffer(1)?;
    gexec_tests::run(&mut adding.region, add_one(), Step { input: adding.total, output: copy })?;
    assert_error(read(&adding.region, copy), &["has not come to its end"]);
    adding.region.free(&copy)?;

    assert_eq!(adding.finish(&mut run)?.loops()[0].iterations, 200);
    assert_eq!(read(&adding.region, adding.total)?, [200]);
    assert_error(adding.finish(&mut run), &["the run is over"]);
    Ok(())
}

#[test]
fn a_run_that_is_dropped_halfway_leaves_its_state_tainted() -> Result<()> {
    let mut adding = Adding::new()?;
    drop(adding.start()?);
    adding.assert_incomplete();
    adding.plan.run_to_end(&mut adding.region)?;
    adding.assert_incomplete();
    adding.assert_recovers()
}

#[test]
fn a_run_that_is_disturbed_ends_in_an_error() -> Result<()> {
    type Disturb = fn(&mut Adding) -> Result<()>;
    let disturbances: [(Disturb, &str); 7] = [
        (|it| it.region.write(it.addend, &[2]), "was written"),
        (|it| run(&mut it.region, increment(), it.addend).map(drop), "was written"),
        (|it| it.region.reserve(it.addend, 1000), "resized"),
        (|it| it.region.free(&it.addend).inspect(|()| it.addend = it.total), "freed"),
        (|it| it.plan.run(&mut it.region).map(drop), "run again"),
        (|it| it.start().map(drop), "run again"),
        (|it| it.plan.set_checked(&mut it.region, true), "compiled again"),
    ];
    for (disturb, cause) in disturbances {
        let mut adding = Adding::new()?;
        let mut run = adding.start()?;
        disturb(&mut adding)?;
        for _ in 0..2 {
            assert_error(adding.finish(&mut run), &[cause, "start it again"]);
        }
        adding.assert_incomplete();
        if cause != "freed" {
            adding.assert_recovers()?;
        }
    }
    Ok(())
}

#[test]
fn state_that_is_written_halfway_is_never_read_as_a_result() -> Result<()> {
    let mut adding = Adding::new()?;
    let mut run = adding.start()?;
    adding.region.write(adding.total, &[1000])?;
    assert_error(adding.finish(&mut run), &["was written"]);
    // A slice may have been submitted before the host heard of the write.
    match read(&adding.region, adding.total) {
        Ok(total) => assert_eq!(total, [1000]),
        Err(_) => adding.assert_incomplete(),
    }
    Ok(())
}

#[test]
fn an_encoder_disturbs_a_run_when_it_is_submitted_and_not_when_it_is_recorded() -> Result<()> {
    for is_submitted_halfway in [false, true] {
        let mut adding = Adding::new()?;
        let mut writing = encoder(&adding.region);
        adding.region.encode_write(&mut writing, adding.addend, &[2])?;
        let mut run = adding.start()?;
        if is_submitted_halfway {
            submit(&adding.region, writing);
            assert_error(adding.finish(&mut run), &["was written"]);
        } else {
            adding.finish(&mut run)?;
            submit(&adding.region, writing);
            assert_eq!(read(&adding.region, adding.total)?, [200]);
        }
    }
    Ok(())
}

#[test]
fn two_runs_in_slices_can_share_what_neither_writes() -> Result<()> {
    let mut adding = Adding::new()?;
    let layout = Step { input: adding.addend, output: adding.region.upload(&[0])? };
    let add = step("add", "output[i] += input[i];").repeat(|_| 100).map(|layout| layout.output);
    let mut other = add.compile(&mut adding.region, &(), layout)?;
    let (mut first, mut second) = (adding.start()?, other.run_in_slices(&mut adding.region, 5)?);
    assert_error(first.advance(&mut other, &mut adding.region, 5), &["another plan"]);
    assert_error(first.advance(&mut adding.plan, &mut adding.region, 0), &["at least 1"]);
    finish(&mut second, &mut other, &mut adding.region)?;
    adding.finish(&mut first)?;
    assert_eq!(read(&adding.region, layout.output)?, [100]);
    assert_eq!(read(&adding.region, adding.total)?, [200]);
    Ok(())
}

#[test]
fn a_run_in_batches_can_move_between_threads() {
    fn assert_send<T: Send>(value: T) -> T {
        value
    }
    let Adding { mut region, mut plan, .. } = Adding::new().unwrap();
    drop(assert_send(plan.run_in_slices(&mut region, 1).unwrap()));
    assert!(assert_send(plan.run_to_end_async(&mut region)).block_on().unwrap().finished());
}
