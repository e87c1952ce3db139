//! The scheduler against a plain model.

use std::cmp::Reverse;

use gexec::Result;
use gexec::jobs::{GJobs, JobGraph, JobSpec, Wave};
use gexec::prelude::*;
use gexec_tests::*;

/// For each job: how often it ran, its wave, its place in that, and a hash of all that it waited for.
type Outcome = [u32; 4];
type Outcomes = GBuffer<Outcome>;

#[derive(Clone, Copy, GLayout)]
struct Work {
    wave: Wave,
    outcomes: Outcomes,
}

/// It reads at most a few dependencies, because some drivers cut long loops short.
const WORK: &str = "
    let job = wave_job(i);
    var hash = job.id + job.priority + job.dependency_count + job.dependent_count;
    for (var k = 0u; k < min(job.dependency_count, 16u); k++) {
        let dependency = wave_dependency(job, k);
        hash = hash * 31u + outcomes[dependency.index].w + dependency.id;
    }
    outcomes[job.index] = vec4(outcomes[job.index].x + 1u, loop_iteration(), i, hash);
";

fn scheduled(budget: usize) -> GExecution<(), (GJobs, Outcomes), Outcomes> {
    let work = GProgram::<(), Work>::each("work", |l| l.wave, WORK).unwrap();
    jobs::schedule().budget(budget).each_wave(work, |wave, &outcomes| Work { wave, outcomes })
}

fn model(graph: &JobGraph, budget: usize) -> Vec<Outcome> {
    let index = |id| graph.index(id).unwrap();
    let dependencies = |id| graph.dependencies(id).unwrap();
    let mut waiting: Vec<usize> = graph.ids().iter().map(|&id| dependencies(id).len()).collect();
    let (mut outcomes, mut ready) = (vec![[0; 4]; graph.len()], graph.roots().to_vec());
    for wave in 0.. {
        if ready.is_empty() {
            break;
        }
        ready.sort_by_cached_key(|&id| (Reverse(graph.priority(id)), index(id)));
        let later = ready.split_off(budget.min(ready.len()));
        for (place, id) in (0..).zip(std::mem::replace(&mut ready, later)) {
            let dependents = graph.dependents(id).unwrap();
            let counts = (dependencies(id).len() + dependents.len()) as u32;
            let seed = id.wrapping_add(graph.priority(id).unwrap()).wrapping_add(counts);
            let hash = dependencies(id).iter().take(16).fold(seed, |hash, &other| {
                hash.wrapping_mul(31).wrapping_add(outcomes[index(other)][3]).wrapping_add(other)
            });
            outcomes[index(id)] = [1, wave, place, hash];
            for &dependent in dependents {
                waiting[index(dependent)] -= 1;
                ready.extend((waiting[index(dependent)] == 0).then_some(dependent));
            }
        }
    }
    outcomes
}

/// Runs the plan twice, because a run must leave nothing behind.
fn compare(region: &mut GBufferRegion, graph: &JobGraph, budget: usize) -> Result<()> {
    let (jobs, outcomes) = (graph.upload(region)?, region.buffer(graph.len())?);
    let mut plan = scheduled(budget).compile(region, &(), (jobs, outcomes))?;
    let expected = model(graph, budget);
    for run in 0..2 {
        region.write(outcomes, &vec![[0; 4]; graph.len()])?;
        plan.run(region)?;
        let case = format!("{} jobs, budget {budget}, run {run}", graph.len());
        assert_same(&read(region, outcomes)?, &expected, case);
    }
    Ok(())
}

/// Scattered ids, in an order that is not topological.
fn random_graph(count: u32, most_dependencies: u32, priorities: u32) -> JobGraph {
    let mut rng = fastrand::Rng::with_seed(count.into());
    let id = |n: u32| n.wrapping_mul(2_654_435_761);
    let mut job = |n: u32| {
        let dependencies: Vec<u32> =
            (0..rng.u32(..=most_dependencies.min(n))).map(|_| id(rng.u32(..n))).collect();
        JobSpec::new(id(n)).priority(rng.u32(..priorities)).after(dependencies)
    };
    let mut jobs: Vec<JobSpec> = (0..count).map(&mut job).collect();
    rng.shuffle(&mut jobs);
    JobGraph::new(jobs).unwrap()
}

#[test]
fn random_graphs_run_as_the_model_does() {
    on_both_paths(|region| {
        for (count, most_dependencies) in [(0, 0), (1, 0), (8, 2), (9, 2), (65, 3), (513, 12)] {
            let graph = random_graph(count, most_dependencies, 4);
            [3, 40, usize::MAX].iter().try_for_each(|&budget| compare(region, &graph, budget))?;
        }
        compare(region, &random_graph(64, 2, 3), 1)
    });
}

#[test]
fn a_hundred_thousand_jobs_with_as_many_priorities() {
    let graph = random_graph(100_000, 3, u32::MAX);
    assert!(graph.lanes().len() > 99_000);
    on_both_paths(|region| compare(region, &graph, 10_000));
}

#[test]
fn one_job_unlocks_a_hundred_thousand_and_one_joins_them() {
    let middle = (1..=100_000).map(|id| JobSpec::new(id).after([0]));
    let ends = [JobSpec::new(0), JobSpec::new(u32::MAX).after(1..=100_000)];
    let graph = JobGraph::new(middle.chain(ends)).unwrap();
    on_both_paths(|region| compare(region, &graph, usize::MAX));
}

#[test]
fn a_deep_chain_is_one_run() {
    let chain = (0..3000_u32).map(|id| JobSpec::new(id).after(id.checked_sub(1)));
    let graph = JobGraph::new(chain).unwrap();
    compare(&mut GBufferRegion::new(baseline()), &graph, usize::MAX).unwrap();
}

#[test]
fn a_later_job_of_high_priority_overtakes_those_that_wait() {
    let graph = JobGraph::new([
        JobSpec::new(0),
        JobSpec::new(1).priority(5),
        JobSpec::new(2).priority(9).after([1]),
        JobSpec::new(3).priority(1),
    ]);
    let mut region = GBufferRegion::new(baseline());
    let layout = (graph.unwrap().upload(&mut region).unwrap(), region.buffer(4).unwrap());
    let outcomes = output(&mut region, scheduled(1), layout).unwrap();
    assert_eq!(outcomes.iter().map(|outcome| outcome[1]).collect::<Vec<_>>(), [3, 0, 1, 2]);
}

#[test]
fn the_scheduler_starts_over_in_each_iteration_of_a_loop() {
    let graph = random_graph(20, 2, 3);
    let thrice = GExecution::<(), (GJobs, Outcomes)>::build(|graph, _, (jobs, outcomes)| {
        graph.repeat(3, outcomes, |graph, state| graph.add(scheduled(4), (jobs.clone(), state)))
    });
    on_both_paths(|region| {
        let layout = (graph.upload(region)?, region.buffer(20)?);
        assert!(output(region, &thrice, layout)?.iter().all(|outcome| outcome[0] == 3));
        Ok(())
    });
}

#[test]
fn an_impossible_budget_is_an_error() {
    let mut region = GBufferRegion::new(baseline());
    let jobs = JobGraph::new((0..350_000).map(JobSpec::new)).unwrap().upload(&mut region).unwrap();
    let layout = (jobs, region.buffer(1).unwrap());
    assert_error(run(&mut region, scheduled(0), layout.clone()), &["budget of 0"]);
    assert_error(run(&mut region, scheduled(1), layout), &["350000 waves", "raise the budget"]);
}
