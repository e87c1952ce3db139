//! `grow` ends, and leaves its plan usable.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_plan_still_runs_after_it_needed_more_than_a_binding_holds() -> Result<()> {
    let limits =
        gexec::wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let region = &mut GBufferRegion::new(&with_limits(limits));
    let (items, len) = (region.counted(4)?, region.uniform(300_000_u32)?);
    let fill = GExecution::<(), Words>::build(move |graph, _, items| {
        graph.set_len(items, len)?;
        graph.fill(items, 1)
    });
    let (mut plan, report) = run(region, fill, items)?;
    // It may refuse to grow that far.
    drop(plan.grow(region, &report));

    region.set(len, 2)?;
    region.write(items, &[])?;
    plan.run(region)?.wait()?;
    assert_eq!(read(region, items)?, [1, 1]);
    Ok(())
}

#[test]
fn growing_a_transient_that_overflowed_through_a_cast_ends() -> Result<()> {
    let region = &mut new_region();
    let push = GProgram::<(), GBuffer<[u32; 4]>>::each("push", |_| 5, "data_push(vec4(1u));")?;
    let execution = GExecution::<(), ()>::build(move |graph, _, ()| {
        let (words, counter) = (graph.transient::<u32>(Size::counted(8))?, graph.transient(1)?);
        let quads = graph.counted_by(words.cast::<[u32; 4]>(), counter, 0)?;
        graph.add(&push, quads)
    });
    let (mut plan, report) = run(region, execution, ())?;
    assert!(plan.grow(region, &report)?);
    let report = plan.run(region)?.wait()?;
    assert!(!plan.grow(region, &report)?, "{report:?}");
    assert_eq!(read(region, plan.output())?, [[1; 4]; 5]);
    Ok(())
}

#[test]
fn queues_that_a_loop_swaps_grow_together() -> Result<()> {
    type Queues = (GQueue<u32>, GQueue<u32>);
    let step = "var item: u32; _0_pop(&item); _1_push(item + 1u);";
    let step = GProgram::<(), Queues>::each("step", |l| l.0, step)?;
    for are_transient in [false, true] {
        let region = &mut new_region();
        let (seeds, step) = (region.upload(&[1_u32; 3])?, step.clone());
        let lasting = (GQueue::new(region, 2)?, GQueue::new(region, 2)?);
        let mut plan = plan_of(region, move |graph| {
            let queues = match are_transient {
                true => (GQueue::transient(graph, 2)?, GQueue::transient(graph, 2)?),
                false => (graph.add(queue::clear(), lasting.0)?, lasting.1),
            };
            graph.add(queue::extend(), (seeds, queues.0))?;
            let swap = |graph: &mut Graph<'_>, (a, b)| graph.add(&step, (a, b)).map(|_| (b, a));
            let (last, _) = graph.repeat_until(3, queues, |l| Flag::empty(l.0), swap)?;
            graph.add(queue::drain(), last)
        })?;
        let report = plan.run(region)?.wait()?;
        assert!(plan.grow(region, &report)?);
        lasting.1.clear(region)?;
        plan.run(region)?.wait()?;
        assert_eq!(read(region, plan.output())?, [4; 3]);
    }
    Ok(())
}
