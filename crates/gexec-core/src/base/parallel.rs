//! Spreads slow, independent jobs over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

/// A driver compiles a shader on its caller's stack, so it gets as much as on a main thread.
const STACK_BYTES: usize = 8 << 20;
/// Each compile takes memory, and a plan rarely has more pipelines that are slow to make.
const MOST_THREADS: usize = 16;

/// A thread on which shaders can be compiled.
pub(crate) fn worker_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("gexec worker".to_owned()).stack_size(STACK_BYTES)
}

/// What `work` gives for each of `jobs`, in their order. They start in that order too, on this
/// thread and on up to one more for each further core.
pub(crate) fn map<J: Sync, R: Send + Sync>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    if jobs.len() <= 1 {
        return jobs.iter().map(work).collect();
    }
    map_on(CORES.min(MOST_THREADS), jobs, work)
}

fn map_on<J: Sync, R: Send + Sync>(
    threads: usize,
    jobs: &[J],
    work: impl Fn(&J) -> R + Sync,
) -> Vec<R> {
    let results = Vec::from_iter(jobs.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else { break };
            results[index].get_or_init(|| work(job));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(jobs.len()) {
            // Where no thread can be had, this one does all the work.
            let _ = worker_thread().spawn_scoped(scope, take_jobs);
        }
        take_jobs();
    });
    results.into_iter().map(|result| result.into_inner().expect("every job has run")).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn jobs_run_side_by_side_and_keep_their_order() {
        // No job can end until three are running.
        let barrier = Barrier::new(3);
        let square = |job: &u32| {
            barrier.wait();
            job * job
        };
        assert_eq!(map_on(3, &[1, 2, 3, 4, 5, 6], square), [1, 4, 9, 16, 25, 36]);
    }
}
