//! Pushes that do not fit, and that nobody handles.

use gexec::prelude::*;
use gexec_tests::*;

use crate::{counts_of, items_of, sorted, wrapped};

#[derive(Clone, Copy, GLayout)]
struct Produce {
    work: GQueue<u32>,
}

fn produce(body: &str) -> GExecution<(), GQueue<u32>> {
    let program = GProgram::<(), Produce>::each("produce", |_| 1000, body).unwrap();
    GExecution::new().add_program(program, |_| (), |&work| Produce { work })
}

#[test]
fn a_refused_push_is_reported_and_growing_cures_it() {
    let refill = produce("work_push(i);").then(queue::drain());
    let in_graph = GExecution::<(), GQueue<u32>>::build({
        let refill = refill.clone();
        move |graph, _, _| {
            let queue = GQueue::transient(graph, 256)?;
            graph.add(&refill, queue)
        }
    });
    on_both_paths(|region| {
        for execution in [queue::clear().then(&refill), in_graph.clone()] {
            let queue = GQueue::new(region, 256)?;
            let (mut plan, report) = run(region, execution, queue)?;
            let [overflow] = report.overflows() else { panic!("{report:?}") };
            assert_eq!((overflow.needed, overflow.capacity), (1000, 256));
            assert_error(read(region, plan.output()), &["ring", "1000", "256"]);
            assert_eq!(region.read_truncated(plan.output())?.wait()?.len(), 256);

            assert!(plan.grow(region, &report)?);
            assert_eq!(plan.run(region)?.wait()?.overflows(), []);
            assert_eq!(sorted(read(region, plan.output())?), Vec::from_iter(0..1000));
        }
        Ok(())
    });
}

#[test]
fn an_overflow_spoils_a_queue_until_it_starts_afresh() {
    on_both_paths(|region| {
        let (queue, items) = (wrapped(region, 3, &[1])?, region.upload(&[2, 3, 4, 5])?);
        region.rename(&queue, "frontier")?;
        let (_plan, report) = run(region, queue::extend(), (items, queue))?;
        assert_eq!(report.overflows()[0].needed, 5);
        assert_error(items_of(region, queue), &["frontier", "5 items"]);
        assert_eq!(counts_of(region, queue)?, [3, 5, 2, 2]);
        queue.write(region, &[7])?;
        assert_eq!(output(region, queue::drain(), queue)?, [7]);
        Ok(())
    });
}

#[test]
fn room_that_a_dispatch_frees_is_for_the_next_one() {
    let swap = produce("var item: u32; if i < 2u && work_pop(&item) { work_push(item); }");
    on_both_paths(|region| {
        let queue = wrapped(region, 3, &[1, 2, 3])?;
        let (_plan, report) = run(region, &swap, queue)?;
        assert_eq!((report.overflows()[0].needed, counts_of(region, queue)?[0]), (5, 1));
        Ok(())
    });
}

#[test]
fn a_refusal_that_the_caller_handles_is_only_counted() {
    on_both_paths(|region| {
        let queue = GQueue::new(region, 256)?;
        let (_plan, report) = run(region, produce("work_try_push(i);"), queue)?;
        assert_eq!(report.overflows(), []);
        assert_eq!(counts_of(region, queue)?, [256, 256, 0, 744]);
        assert_eq!(items_of(region, queue)?.len(), 256);
        Ok(())
    });
}

#[test]
fn no_number_of_refusals_wraps_round_to_a_valid_ticket() {
    // One invocation stands in for the billions of calls that it takes to get there.
    let body = "if i == 0u {
        atomicStore(&work_state[0].pushes, 0xffffffffu);
        atomicStore(&work_state[0].pops, 0xffffffffu);
        var item: u32;
        for (var k = 0u; k < 3u; k++) { work_try_push(k); work_pop(&item); }
    }";
    on_both_paths(|region| {
        let queue = wrapped(region, 2, &[1, 2])?;
        run(region, produce(body), queue)?;
        assert_eq!(counts_of(region, queue)?, [0, 3, 3, u32::MAX.into()]);
        Ok(())
    });
}
