//! The host's view of a DAG of jobs.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use gexec::{Error, GBufferRegion, Result};

use super::tables::{Node, Tables};
use super::{GJobs, JobSpec};

/// An error lists this many jobs of a cycle.
const MOST_NAMED: usize = 100;

/// A checked DAG of jobs with priorities. All its lists hold job ids.
#[derive(Clone)]
pub struct JobGraph {
    ids: Vec<u32>,
    indices: HashMap<u32, usize>,
    nodes: Vec<Node>,
    roots: Vec<u32>,
    order: Vec<u32>,
    lanes: Vec<Lane>,
    tables: Arc<Tables>,
}

/// The jobs of one priority.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lane {
    /// Their priority.
    pub priority: u32,
    /// Their ids, in upload order. Its length is the lane's size.
    pub jobs: Vec<u32>,
}

impl JobGraph {
    /// The graph of `jobs`, in which a job may come before its dependencies.
    ///
    /// A duplicate id, an unknown dependency, a job that depends on itself and a cycle are errors
    /// that name the jobs.
    pub fn new(jobs: impl IntoIterator<Item = JobSpec>) -> Result<Self> {
        let jobs: Vec<JobSpec> = jobs.into_iter().collect();
        let indices = index(&jobs)?;
        let nodes = link(&jobs, &indices)?;
        let tables = Tables::new(&nodes, &indices)?;
        let order: Vec<u32> = tables.waves(usize::MAX).into_iter().flatten().collect();
        if order.len() < nodes.len() {
            return Err(invalid(describe_cycle(&find_cycle(&nodes, &indices, &order))));
        }
        let roots = nodes.iter().filter(|node| node.dependencies.is_empty());
        let lanes = tables.jobs.chunk_by(|a, b| a.priority == b.priority).map(|lane| Lane {
            priority: lane[0].priority,
            jobs: lane.iter().map(|job| job.id).collect(),
        });
        Ok(Self {
            ids: nodes.iter().map(|node| node.id).collect(),
            roots: roots.map(|node| node.id).collect(),
            lanes: lanes.collect(),
            tables: Arc::new(tables),
            indices,
            nodes,
            order,
        })
    }

    /// Makes the buffers that [`schedule`](super::schedule) needs. [`GBufferRegion::free`] frees
    /// them.
    pub fn upload(&self, region: &mut GBufferRegion) -> Result<GJobs> {
        GJobs::upload(region, &self.tables)
    }

    /// The number of jobs.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no jobs.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The jobs in upload order, which is the order in which they were given.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The jobs without dependencies, in upload order.
    pub fn roots(&self) -> &[u32] {
        &self.roots
    }

    /// Every job after its dependencies: the order of a run without a budget.
    pub fn topological_order(&self) -> &[u32] {
        &self.order
    }

    /// A lane for each priority that a job has, the highest first.
    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    /// A job's place in upload order, which WGSL sees as `job.index`.
    pub fn index(&self, id: u32) -> Option<usize> {
        self.indices.get(&id).copied()
    }

    /// A job's priority.
    pub fn priority(&self, id: u32) -> Option<u32> {
        Some(self.node(id)?.priority)
    }

    /// The jobs that `id` waits for, each once, in the order given. The length is their count.
    pub fn dependencies(&self, id: u32) -> Option<&[u32]> {
        Some(&self.node(id)?.dependencies)
    }

    /// The jobs that wait for `id`, in upload order. The length is their count.
    pub fn dependents(&self, id: u32) -> Option<&[u32]> {
        Some(&self.node(id)?.dependents)
    }

    fn node(&self, id: u32) -> Option<&Node> {
        Some(&self.nodes[self.index(id)?])
    }
}

impl fmt::Debug for JobGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobGraph").field("jobs", &self.len()).finish_non_exhaustive()
    }
}

pub(super) fn invalid(problem: impl fmt::Display) -> Error {
    Error::invalid("the job graph", problem)
}

fn index(jobs: &[JobSpec]) -> Result<HashMap<u32, usize>> {
    let mut indices = HashMap::with_capacity(jobs.len());
    for (index, &JobSpec { id, .. }) in jobs.iter().enumerate() {
        if let Some(first) = indices.insert(id, index) {
            return Err(invalid(format!(
                "duplicate id {id}, at indices {first} and {index}; give each job its own"
            )));
        }
    }
    Ok(indices)
}

fn link(jobs: &[JobSpec], indices: &HashMap<u32, usize>) -> Result<Vec<Node>> {
    let unlinked = |job: &JobSpec| Node { id: job.id, priority: job.priority, ..Node::default() };
    let mut nodes: Vec<Node> = jobs.iter().map(unlinked).collect();
    for (index, &JobSpec { id, ref dependencies, .. }) in jobs.iter().enumerate() {
        for &dependency in dependencies {
            if dependency == id {
                return Err(invalid(format!("job {id} depends on itself; drop that dependency")));
            }
            let Some(&earlier) = indices.get(&dependency) else {
                return Err(invalid(format!(
                    "job {id} depends on the unknown job {dependency}; add that job"
                )));
            };
            if nodes[earlier].dependents.last() != Some(&id) {
                nodes[earlier].dependents.push(id);
                nodes[index].dependencies.push(dependency);
            }
        }
    }
    Ok(nodes)
}

/// Each job that could not run waits for another such job, so following them comes round.
fn find_cycle(nodes: &[Node], indices: &HashMap<u32, usize>, ran: &[u32]) -> Vec<u32> {
    let mut is_stuck = vec![true; nodes.len()];
    ran.iter().for_each(|id| is_stuck[indices[id]] = false);
    let (mut path, mut place_on_path) = (Vec::new(), vec![None; nodes.len()]);
    let mut next = is_stuck.iter().position(|&stuck| stuck);
    while let Some(index) = next {
        if let Some(start) = place_on_path[index].replace(path.len()) {
            return path.split_off(start);
        }
        path.push(nodes[index].id);
        next = nodes[index].dependencies.iter().map(|id| indices[id]).find(|&at| is_stuck[at]);
    }
    path
}

fn describe_cycle(cycle: &[u32]) -> String {
    let mut names: Vec<String> = cycle.iter().take(MOST_NAMED).map(u32::to_string).collect();
    names.extend((cycle.len() > MOST_NAMED).then(|| format!("{} more", cycle.len() - MOST_NAMED)));
    names.extend(cycle.first().map(u32::to_string));
    format!("in the cycle {}, each job waits for the next; drop one dependency", names.join(" -> "))
}
