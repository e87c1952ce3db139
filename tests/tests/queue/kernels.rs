//! Queues in users' own programs and loops.

use gexec::prelude::*;
use gexec_tests::*;

use crate::{counts_of, items_of, sorted, wrapped};

#[derive(Clone, Copy, GLayout)]
struct Relay {
    source: GQueue<u32>,
    sink: GQueue<u32>,
}

#[derive(Clone, Copy, GLayout)]
struct Walk {
    work: GQueue<u32>,
    visits: GBuffer<Atomic<u32>>,
}

/// Each node of a binary tree pushes its children.
fn walk() -> GProgram<(), Walk> {
    let body = "
        var node: u32;
        work_pop(&node);
        atomicAdd(&visits[node], 1u);
        for (var child = 2u * node + 1u; child <= 2u * node + 2u && child < visits_len(); child++) {
            work_push(child);
        }";
    GProgram::<(), Walk>::each("walk", |l| l.work, body).unwrap()
}

#[test]
fn a_loop_works_a_queue_off_across_runs() {
    let until_empty = walk().repeat_until(|_| 10, |l| Flag::empty(l.work));
    on_both_paths(|region| {
        let layout = Walk { work: wrapped(region, 25_000, &[0])?, visits: region.buffer(32_767)? };
        let (mut plan, report) = run(region, &until_empty, layout)?;
        assert_eq!((report.finished(), counts_of(region, layout.work)?[0]), (false, 1024));
        let report = plan.run(region)?.wait()?;
        assert_eq!((report.finished(), report.loops()[0].iterations), (true, 5));
        assert_same(&read(region, layout.visits)?, &[Atomic(1); 32_767], "visits");
        Ok(())
    });
}

#[test]
fn a_transient_queue_starts_empty_in_every_run() {
    let execution = GExecution::<(), GBuffer<u32>>::build(|graph, _, items| {
        let queue = GQueue::transient(graph, 8)?;
        graph.add(queue::extend(), (items, queue))?;
        graph.add(queue::pop(1), queue)?;
        Ok(queue)
    });
    on_both_paths(|region| {
        let items = region.upload(&[1, 2, 3])?;
        let (mut plan, _) = run(region, &execution, items)?;
        plan.run(region)?;
        assert_eq!(items_of(region, plan.output())?, [2, 3]);
        assert_eq!(counts_of(region, plan.output())?, [2, 3, 1, 0]);
        Ok(())
    });
}

#[test]
fn queues_can_change_places_in_a_loop() {
    let body = "var item: u32; source_pop(&item); sink_push(item + 1u);";
    let relay = GProgram::<(), Relay>::each("relay", |l| l.source, body).unwrap();
    let swap = relay.map(|l| Relay { source: l.sink, sink: l.source });
    on_both_paths(|region| {
        for rounds in [2, 3] {
            let until = swap.repeat_until(move |_| rounds, |l| Flag::empty(l.source));
            for execution in [swap.repeat(move |_| rounds), until] {
                let (source, sink) = (wrapped(region, 5, &[10, 20, 30])?, wrapped(region, 5, &[])?);
                run(region, execution, Relay { source, sink })?;
                assert_eq!(sorted(items_of(region, source)?), [10, 20, 30].map(|x| x + rounds));
                assert_eq!(items_of(region, sink)?, [0; 0]);
            }
        }
        Ok(())
    });
}

#[test]
fn queues_of_two_capacities_cannot_change_places() {
    let swap = GExecution::<(), Relay>::new().map(|l| Relay { source: l.sink, sink: l.source });
    let mut region = GBufferRegion::new(baseline());
    let [source, sink] = [4, 5].map(|capacity| GQueue::new(&mut region, capacity).unwrap());
    let result = run(&mut region, swap.repeat(|_| 1), Relay { source, sink });
    assert_error(result, &["ring", "at least 5", "has 4"]);
}

#[test]
fn a_closed_gate_leaves_a_queue_alone() {
    let gated = GExecution::<(), (Walk, GBuffer<u32>)>::build(|graph, _, (layout, flag)| {
        graph.when(flag, layout, |graph, layout| graph.add(walk(), layout))
    });
    on_both_paths(|region| {
        for (flag, expected) in [(0, vec![0]), (1, vec![1, 2])] {
            let layout = Walk { work: wrapped(region, 3, &[0])?, visits: region.buffer(3)? };
            let flag = region.upload(&[flag])?;
            run(region, &gated, (layout, flag))?;
            assert_eq!(items_of(region, layout.work)?, expected);
        }
        Ok(())
    });
}

#[test]
fn two_queues_and_four_buffers_fit_the_default_limits() {
    #[derive(Clone, Copy, GLayout)]
    struct Crowded {
        relay: Relay,
        terms: [GBuffer<u32>; 4],
    }
    let kernel = "
        @compute @workgroup_size(64) fn main() {
            var item: relay_source_item;
            while relay_source_pop(&item) {
                relay_sink_push(item + terms_0[0] + terms_1[0] + terms_2[0] + terms_3[0]);
            }
        }";
    let program = GProgram::<(), Crowded>::builder("crowded").over(|_, _| 500).kernel(kernel);
    let program = program.unwrap();
    on_paths_with_eight_bindings(|region| {
        let items: Vec<u32> = (0..30_000).collect();
        let (source, sink) = (wrapped(region, 30_001, &items)?, wrapped(region, 30_000, &[])?);
        let terms = [1, 2, 3, 4].map(|term| region.upload(&[term]).unwrap());
        run(region, &program, Crowded { relay: Relay { source, sink }, terms })?;
        let expected: Vec<u32> = (10..30_010).collect();
        assert_same(&sorted(items_of(region, sink)?), &expected, "relayed");
        assert_eq!(counts_of(region, source)?[0], 0);
        Ok(())
    });
}

#[test]
fn peeking_changes_nothing_and_needs_no_commit() {
    #[derive(Clone, Copy, GLayout)]
    struct Look {
        work: GQueue<u32>,
        seen: GBuffer<u32>,
    }
    let body = "seen[i] = work_peek(i) + work_len() * 10u + work_capacity() * 100u;";
    let look = GProgram::<(), Look>::each("look", |l| l.seen, body).unwrap();
    on_both_paths(|region| {
        let layout = Look { work: wrapped(region, 4, &[1, 2, 3])?, seen: region.buffer(3)? };
        let (plan, _) = run(region, &look, layout)?;
        assert_eq!(read(region, layout.seen)?, [431, 432, 433]);
        assert_eq!((plan.stats().dispatches, items_of(region, layout.work)?), (1, vec![1, 2, 3]));
        Ok(())
    });
}

#[test]
fn a_bare_queue_has_functions_without_a_prefix() {
    let body = "var x: item; pop(&x); push(x * 2u);";
    let double = GProgram::<(), GQueue<u32>>::each("double", |&queue| queue, body).unwrap();
    on_both_paths(|region| {
        let queue = wrapped(region, 4, &[1, 2])?;
        run(region, &double, queue)?;
        assert_eq!(sorted(items_of(region, queue)?), [2, 4]);
        Ok(())
    });
}

#[test]
fn one_queue_in_two_fields_is_an_error() {
    let body = "var item: u32; if source_pop(&item) { sink_push(item); }";
    let relay = GProgram::<(), Relay>::each("relay", |l| l.source, body).unwrap();
    let mut region = GBufferRegion::new(baseline());
    let queue = GQueue::new(&mut region, 4).unwrap();
    let result = run(&mut region, relay, Relay { source: queue, sink: queue });
    assert_error(result, &["source_", "sink_", "same resource"]);
}
