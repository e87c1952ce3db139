//! The stock programs, and what the host does with a queue.

use gexec::prelude::*;
use gexec::queue::Status;
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::{counts_of, items_of, wrapped};

const DONE: Status = Status::DONE;

#[test]
fn a_full_queue_refuses_and_an_empty_one_gives_zeros() {
    on_both_paths(|region| {
        let (queue, items) = (GQueue::new(region, 3)?, region.upload(&[5, 6, 7, 8])?);
        let (plan, report) = run(region, queue::push(), (items, queue))?;
        assert_eq!(read(region, plan.output())?, [DONE, DONE, DONE, Status::FULL]);
        assert_eq!(report.overflows(), []);
        assert_eq!(counts_of(region, queue)?, [3, 3, 0, 1]);

        let (mut plan, _) = run(region, queue::pop(2), queue)?;
        let (items, statuses) = plan.output();
        assert_eq!((read(region, items)?, read(region, statuses)?), (vec![5, 6], vec![DONE; 2]));
        plan.run(region)?;
        assert_eq!(read(region, items)?, [7, 0]);
        assert_eq!(read(region, statuses)?, [DONE, Status::EMPTY]);
        assert_eq!(counts_of(region, queue)?, [0, 3, 3, 1]);
        Ok(())
    });
}

#[test]
fn a_queue_without_room_refuses_everything() {
    on_both_paths(|region| {
        let (queue, items) = (GQueue::new(region, 0)?, region.upload(&[5, 6])?);
        assert_eq!(output(region, queue::push(), (items, queue))?, [Status::FULL; 2]);
        assert_eq!(output(region, queue::pop(1).map(|popped| popped.1), queue)?, [Status::EMPTY]);
        assert_eq!(output(region, queue::clear().then(queue::drain()), queue)?, [0; 0]);
        assert_eq!(items_of(region, queue)?, [0; 0]);
        Ok(())
    });
}

#[test]
fn lengths_on_the_gpu_say_how_much_is_pushed_and_popped() {
    on_both_paths(|region| {
        let queue = wrapped(region, 700, &[[9, 9, 9, 9]])?;
        let data: Vec<[u32; 4]> = (0..600).map(|k| [k, k + 1, k + 2, k + 3]).collect();
        let (items, statuses) = (counted(region, &data, 50)?, region.counted(650)?);
        assert_eq!(output(region, queue::push_into(), ((items, queue), statuses))?, [DONE; 600]);

        let some = counted(region, &[[0; 4]; 2], 50)?;
        run(region, queue::pop_into(), (queue, (some, statuses)))?;
        assert_eq!(read(region, some)?, [[9; 4], data[0]]);
        assert_eq!(read(region, statuses)?, [DONE; 2]);

        assert_same(&output(region, queue::drain(), queue)?, &data[1..], "drained");
        assert_eq!(counts_of(region, queue)?[0], 0);
        Ok(())
    });
}

#[test]
fn draining_into_too_little_room_loses_nothing() {
    on_both_paths(|region| {
        let queue = wrapped(region, 5, &[1, 2, 3, 4, 5])?;
        let items = region.counted::<u32>(3)?;
        let (_plan, report) = run(region, queue::drain_into(), (queue, items))?;
        assert_eq!((report.overflows()[0].needed, report.overflows()[0].capacity), (5, 3));
        assert_eq!(region.read_truncated(items)?.wait()?, [1, 2, 3]);
        assert_eq!(counts_of(region, queue)?[0], 2);

        let (queue, short) = (wrapped(region, 5, &[1, 2])?, region.buffer::<u32>(1)?);
        assert_error(run(region, queue::drain_into(), (queue, short)), &["at least 2", "has 1"]);
        Ok(())
    });
}

#[test]
fn the_host_writes_reads_and_clears() {
    on_both_paths(|region| {
        let queue = wrapped(region, 3, &[1, 2, 3])?;
        assert_eq!(items_of(region, queue)?, [1, 2, 3]);
        queue.write(region, &[4, 5, 6, 7])?;
        assert_eq!((queue.capacity(region)?, counts_of(region, queue)?), (4, [4, 4, 0, 0]));
        assert_eq!(output(region, queue::pop(1).map(|popped| popped.0), queue)?, [4]);
        assert_eq!(queue.read(region)?.block_on()?, [5, 6, 7]);
        queue.clear(region)?;
        assert_eq!((items_of(region, queue)?, counts_of(region, queue)?), (vec![], [0; 4]));
        region.free(&queue)?;
        assert_error(queue.read(region), &["freed"]);
        Ok(())
    });
}

#[test]
fn growing_keeps_the_order_of_a_ring_that_wraps() {
    on_both_paths(|region| {
        for (capacity, held, more) in [(5, 5, 4), (5, 3, 1), (1000, 900, 600)] {
            let all: Vec<u32> = (0..held + more).collect();
            let queue = wrapped(region, capacity, &all[..held as usize])?;
            queue.reserve(region, all.len())?;
            assert_eq!(items_of(region, queue)?, all[..held as usize]);
            let items = region.upload(&all[held as usize..])?;
            let refill = queue::extend().then(queue::drain());
            assert_same(&output(region, refill, (items, queue))?, &all, capacity);
        }
        Ok(())
    });
}

#[test]
fn misuse_is_an_error() {
    let (mut region, mut other) = (GBufferRegion::new(baseline()), GBufferRegion::new(baseline()));
    assert_error(GQueue::<u32>::new(&mut region, usize::MAX), &["at most 1073741824"]);
    assert_error(GQueue::<[u32; 4]>::new(&mut region, 1 << 30), &["max_buffer_size"]);
    assert_eq!(region.allocated_bytes(), 0);
    let queue = GQueue::<u32>::new(&mut region, 4).unwrap();
    assert_error(run(&mut region, queue::pop(usize::MAX), queue), &["queue pop", "limit"]);
    let jobs = (GQueue::new(&mut region, 4).unwrap(), region.buffer(1).unwrap());
    assert_error(
        run(&mut region, queue::pop_jobs(2, u32::MAX), jobs),
        &["queue pop jobs", "limit"],
    );
    assert_error(run(&mut other, queue::drain(), queue), &["another region"]);
    assert_error(queue.counts(&other), &["another region"]);
}
