//! The stock job record.

use gexec::prelude::*;
use gexec::queue::{Job, PoppedJobs, Status};
use gexec_tests::*;

use crate::{counts_of, items_of, sorted, wrapped};

fn job(kind: u32, offset: u32, words: u32) -> Job {
    Job { kind, offset, words }
}

#[test]
fn a_payload_outside_the_arena_is_not_pushed() {
    let good = [job(0, 0, 4), job(1, 4, 0), job(2, 3, 1)];
    let bad = [job(3, 3, 2), job(4, 5, 0), job(5, u32::MAX, 2), job(6, 2, u32::MAX)];
    on_both_paths(|region| {
        let (jobs, arena) =
            (region.upload(&[&bad[..], &good].concat())?, counted(region, &[0; 4], 9)?);
        let queue = GQueue::new(region, 4)?;
        let statuses = output(region, queue::push_jobs(), (jobs, arena, queue))?;
        assert_eq!(statuses, [&[Status::BAD_PAYLOAD; 4][..], &[Status::DONE; 3]].concat());
        assert_eq!(
            sorted(items_of(region, queue)?.iter().map(|job| job.kind).collect()),
            [0, 1, 2]
        );

        let statuses = region.buffer(7)?;
        let statuses = output(region, queue::push_jobs_into(), ((jobs, arena, queue), statuses))?;
        assert_eq!(statuses.iter().filter(|&&status| status == Status::FULL).count(), 2);
        assert_eq!(counts_of(region, queue)?, [4, 4, 0, 2]);
        Ok(())
    });
}

#[test]
fn payloads_are_padded_or_cut_to_the_stride() {
    let mut words = Vec::new();
    let payloads: [&[u32]; 4] = [&[1], &[2, 3, 4], &[], &[5, 6, 7, 8]];
    let mut jobs =
        payloads.map(|payload| Job::with_payload(9, payload, &mut words).unwrap()).to_vec();
    jobs.push(job(9, 7, 2));
    on_both_paths(|region| {
        let (queue, arena) = (wrapped(region, 6, &jobs)?, region.upload(&words)?);
        let (plan, _) = run(region, queue::pop_jobs(6, 3), (queue, arena))?;
        let popped = plan.output();
        assert_eq!(read(region, popped.jobs)?, [&jobs[..], &[Job::default()]].concat());
        let rows = [[1, 0, 0], [2, 3, 4], [0; 3], [5, 6, 7], [0; 3], [0; 3]];
        assert_eq!(read(region, popped.payloads)?, rows.concat());
        let statuses = format!("{:?}", read(region, popped.statuses)?);
        assert_eq!(statuses, "[DONE, DONE, DONE, TRUNCATED, BAD_PAYLOAD, EMPTY]");

        let queue = wrapped(region, 6, &jobs[1..3])?;
        let (plan, _) = run(region, queue::pop_jobs(2, 0), (queue, arena))?;
        assert_eq!(read(region, plan.output().statuses)?, [Status::TRUNCATED, Status::DONE]);
        Ok(())
    });
}

#[test]
fn an_output_is_fitted_to_the_jobs_asked_for() {
    let jobs = [job(1, 0, 2), job(2, 2, 1), job(3, 0, 3)];
    on_both_paths(|region| {
        let arena = region.upload(&[7, 8, 9])?;
        let (two, statuses) = (counted(region, &[Job::default(); 2], 5)?, region.counted(7)?);
        let into = |payloads| PoppedJobs { jobs: two, payloads, statuses };
        for payloads in [region.counted(20)?, region.buffer(20)?, region.buffer(4)?] {
            let queue = wrapped(region, 3, &jobs)?;
            let (plan, _) = run(region, queue::pop_jobs_into(2), ((queue, arena), into(payloads)))?;
            assert_eq!(read(region, plan.output().payloads)?, [7, 8, 9, 0]);
            assert_eq!(items_of(region, queue)?, jobs[2..]);
        }
        for short in [region.counted(3)?, region.buffer(3)?] {
            let queue = wrapped(region, 3, &jobs)?;
            let (plan, _) = run(region, queue::pop_jobs_into(2), ((queue, arena), into(short)))?;
            assert_error(read(region, plan.output().payloads), &["4 items", "3"]);
        }
        Ok(())
    });
}
