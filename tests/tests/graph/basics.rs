//! One small case of each thing that a graph can do.

use gexec::prelude::*;
use gexec_tests::*;

#[derive(Clone, Copy, GLayout)]
struct Step {
    input: GBuffer<u32>,
    output: GBuffer<u32>,
}

fn add_one() -> GProgram<(), Step> {
    GProgram::<(), Step>::each("add_one", |l| l.input, "output[i] = input[i] + 1u;").unwrap()
}

#[test]
fn a_chain_of_transients_shares_its_buffers() {
    let chain = GExecution::<(), GBuffer<u32>>::build(|graph, _, mut input| {
        for _ in 0..100 {
            let output = graph.transient(input)?;
            input = graph.add(add_one(), Step { input, output })?.output;
        }
        Ok(input)
    });
    on_both_paths(|region| {
        for input in [region.upload(&[1, 2, 3])?, counted(region, &[1, 2, 3], 3_000_000)?] {
            let (plan, _) = run(region, &chain, input)?;
            assert_eq!(read(region, plan.output())?, [101, 102, 103]);
            assert!(plan.stats().scratch_buffers <= 3, "{:?}", plan.stats());
            assert!(plan.stats().dispatches <= 102, "{:?}", plan.stats());
        }
        Ok(())
    });
}

#[test]
fn maps_fuse_into_their_consumer() {
    let pipeline = GExecution::<(), Step>::build(|graph, _, Step { input, output }| {
        let doubled = graph.map::<u32>(input, "x * 2u")?;
        let input = graph.map2(doubled, input, "x + y + i")?;
        Ok(graph.add(add_one(), Step { input, output })?.output)
    });
    on_both_paths(|region| {
        let step = Step { input: region.upload(&[1, 2, 3])?, output: region.buffer(3)? };
        let (plan, _) = run(region, &pipeline, step)?;
        assert_eq!(read(region, step.output)?, [4, 8, 12]);
        assert_eq!((plan.stats().dispatches, plan.stats().fused), (1, 2));
        Ok(())
    });
}

#[test]
fn a_loop_leaves_swapped_buffers_in_the_handles_passed_in() {
    let pipeline = GExecution::<(), Step>::build(|graph, _, step| {
        graph.repeat_until(
            10,
            step,
            |step| step.input,
            |graph, step| {
                graph.add(add_one(), step)?;
                Ok(Step { input: step.output, output: step.input })
            },
        )?;
        Ok(step.input)
    });
    on_both_paths(|region| {
        for (start, iterations) in [(0, 1), (5, 0)] {
            let step = Step { input: region.upload(&[start, 7])?, output: region.buffer(2)? };
            let (_, report) = run(region, &pipeline, step)?;
            assert_eq!(read(region, step.input)?, [start + iterations, 7 + iterations]);
            assert_eq!((report.loops()[0].iterations, report.finished()), (iterations, true));
        }
        Ok(())
    });
}

#[test]
fn an_overflow_is_reported_and_growing_cures_it() {
    let push = GProgram::<(), Step>::each("push", |l| l.input, "output_push(input[i]);").unwrap();
    let pipeline = GExecution::<(), GBuffer<u32>>::build(move |graph, _, input| {
        let output = graph.transient(Size::counted(256))?;
        graph.add(&push, Step { input, output })?;
        graph.map::<u32>(output, "x + 1u")
    });
    on_both_paths(|region| {
        let input = region.upload(&[4; 1000])?;
        let (mut plan, report) = run(region, &pipeline, input)?;
        assert_eq!((report.overflows()[0].needed, report.overflows()[0].capacity), (1000, 256));
        assert_error(read(region, plan.output()), &["push.output", "1000", "256"]);
        assert_eq!(region.read_truncated(plan.output())?.wait()?, [5; 256]);
        assert!(plan.grow(region, &report)?);
        plan.run(region)?;
        assert_eq!(read(region, plan.output())?, [5; 1000]);
        Ok(())
    });
}
