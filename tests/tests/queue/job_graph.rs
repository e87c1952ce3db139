//! Job graphs on the host.

use gexec::jobs::{JobGraph, JobSpec};
use gexec_tests::*;

fn job(id: u32, dependencies: &[u32]) -> JobSpec {
    JobSpec::new(id).after(dependencies.iter().copied())
}

#[test]
fn a_graph_answers_for_its_jobs() {
    let graph = JobGraph::new([
        job(u32::MAX, &[30, 20, 30]).priority(1),
        job(20, &[10]),
        job(30, &[10]).priority(7),
        job(10, &[]),
        job(0, &[]).priority(1),
    ]);
    let graph = graph.unwrap();
    assert_eq!((graph.len(), graph.ids()), (5, &[u32::MAX, 20, 30, 10, 0][..]));
    assert_eq!(graph.roots(), [10, 0]);
    assert_eq!(graph.topological_order(), [0, 10, 30, 20, u32::MAX]);
    let lanes: Vec<_> = graph.lanes().iter().map(|lane| (lane.priority, &lane.jobs[..])).collect();
    assert_eq!(lanes, [(7, &[30][..]), (1, &[u32::MAX, 0]), (0, &[20, 10])]);
    assert_eq!(graph.dependencies(u32::MAX).unwrap(), [30, 20]);
    assert_eq!(graph.dependents(10).unwrap(), [20, 30]);
    assert_eq!(graph.dependents(30).unwrap(), [u32::MAX]);
    assert_eq!((graph.index(30), graph.priority(30)), (Some(2), Some(7)));
    assert_eq!((graph.index(5), graph.dependencies(5), graph.dependents(5)), (None, None, None));
}

#[test]
fn a_bad_graph_is_refused_by_name() {
    assert_error(JobGraph::new([job(4, &[]), job(5, &[]), job(4, &[])]), &["duplicate id 4"]);
    assert_error(JobGraph::new([job(4, &[9])]), &["job 4", "unknown job 9"]);
    assert_error(JobGraph::new([job(4, &[4])]), &["job 4 depends on itself"]);
    let behind_a_cycle = [job(9, &[1]), job(0, &[]), job(1, &[0, 2]), job(2, &[3]), job(3, &[1])];
    assert_error(JobGraph::new(behind_a_cycle), &["cycle 1 -> 2 -> 3 -> 1,"]);
}

#[test]
fn long_chains_and_cycles_need_no_stack() {
    let chain = |last: &[u32]| {
        JobGraph::new((0..99_999).map(|id| job(id, &[id + 1])).chain([job(99_999, last)]))
    };
    assert_eq!(chain(&[]).unwrap().topological_order()[..2], [99_999, 99_998]);
    assert_error(chain(&[0]), &["cycle 0 -> 1 -> 2", "99900 more -> 0"]);
}
