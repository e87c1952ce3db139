//! A job graph as the GPU reads it.
//!
//! Jobs are stored by *rank*: highest priority first, and in upload order within a priority. A
//! wave is then simply the ready jobs of lowest rank.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use bytemuck::{Pod, Zeroable};
use gexec::Result;
use gexec_derive::GStruct;

use super::graph::invalid;

/// Keeps every count and index of the scheduler within an `i32`.
const MOST_JOBS_AND_DEPENDENCIES: usize = 1 << 29;

/// A job with the ids of its neighbours.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub(super) id: u32,
    pub(super) priority: u32,
    pub(super) dependencies: Vec<u32>,
    pub(super) dependents: Vec<u32>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable, GStruct)]
pub(super) struct ScheduledJob {
    pub(super) id: u32,
    index: u32,
    pub(super) priority: u32,
    rank: u32,
    first_dependency: u32,
    dependency_count: u32,
    first_dependent: u32,
    dependent_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable, GStruct)]
#[gexec(rename = "ScheduledDependency")]
pub(super) struct JobDependency {
    id: u32,
    index: u32,
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    pub(super) jobs: Vec<ScheduledJob>,
    pub(super) dependencies: Vec<JobDependency>,
    /// Ranks.
    pub(super) dependents: Vec<u32>,
}

impl Tables {
    pub(super) fn new(nodes: &[Node], indices: &HashMap<u32, usize>) -> Result<Self> {
        let size = nodes.iter().map(|node| 1 + node.dependencies.len()).sum::<usize>();
        if size > MOST_JOBS_AND_DEPENDENCIES {
            return Err(invalid(format!(
                "it has {size} jobs and dependencies, but {MOST_JOBS_AND_DEPENDENCIES} are allowed"
            )));
        }
        let mut by_rank: Vec<usize> = (0..nodes.len()).collect();
        by_rank.sort_by_key(|&index| Reverse(nodes[index].priority));
        let mut ranks = vec![0; nodes.len()];
        (0..).zip(&by_rank).for_each(|(rank, &index)| ranks[index] = rank);

        let mut this = Self::default();
        for index in by_rank {
            let Node { id, priority, ref dependencies, ref dependents } = nodes[index];
            this.jobs.push(ScheduledJob {
                id,
                index: index as u32,
                priority,
                rank: ranks[index],
                first_dependency: this.dependencies.len() as u32,
                dependency_count: dependencies.len() as u32,
                first_dependent: this.dependents.len() as u32,
                dependent_count: dependents.len() as u32,
            });
            let link = |&id: &u32| JobDependency { id, index: indices[&id] as u32 };
            this.dependencies.extend(dependencies.iter().map(link));
            this.dependents.extend(dependents.iter().map(|id| ranks[indices[id]]));
        }
        Ok(this)
    }

    /// The ids in each wave of at most `budget` jobs. Those behind a cycle are in none.
    pub(super) fn waves(&self, budget: usize) -> Vec<Vec<u32>> {
        let mut waiting: Vec<u32> = self.jobs.iter().map(|job| job.dependency_count).collect();
        let mut ready: BinaryHeap<Reverse<usize>> =
            (0..waiting.len()).filter(|&rank| waiting[rank] == 0).map(Reverse).collect();
        let next_wave = || {
            let ranks = std::iter::from_fn(|| ready.pop()).take(budget);
            let wave: Vec<&ScheduledJob> = ranks.map(|Reverse(rank)| &self.jobs[rank]).collect();
            for rank in wave.iter().flat_map(|job| self.dependents_of(job)) {
                waiting[rank] -= 1;
                ready.extend((waiting[rank] == 0).then_some(Reverse(rank)));
            }
            (!wave.is_empty()).then(|| wave.iter().map(|job| job.id).collect())
        };
        std::iter::from_fn(next_wave).collect()
    }

    fn dependents_of(&self, job: &ScheduledJob) -> impl Iterator<Item = usize> {
        let from_first = &self.dependents[job.first_dependent as usize..];
        from_first[..job.dependent_count as usize].iter().map(|&rank| rank as usize)
    }
}
