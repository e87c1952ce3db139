//! Three dispatches a wave: pick the ready jobs, run them, and unlock their dependents.
//!
//! The GPU keeps the ready jobs in a tree of counts, which `shaders/jobs/ready.wgsl` describes.
//! Its choice does not depend on timing, so the host can work out how large each wave will be, and
//! records no idle wave and no indirect dispatch. All that a run changes is transient.

use gexec::{
    Atomic, Error, GBuffer, GExecution, GLayout, GProgram, GUniform, Graph, IntoExecution,
    MAX_NODES, Result,
};
use gexec_derive::GLayout;
use gexec_shaders::jobs as wgsl;

use super::handle::Buffers;
use super::tables::ScheduledJob;
use super::{GJobs, Wave};
use crate::tuning::Tuning;

/// The children of a node of the tree of ready jobs.
const ARITY: u32 = 8;
/// The workgroup size of `complete.wgsl`, where the device allows.
const THREADS: u32 = 256;
const LEAST_NODES_A_WAVE: usize = 3;

/// Starts a scheduler without a budget.
pub fn schedule() -> Scheduler {
    Scheduler { budget: usize::MAX }
}

/// The settings of a job scheduler, from [`schedule`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Scheduler {
    budget: usize,
}

impl Scheduler {
    /// Lets a wave have at most `jobs` jobs: the ready ones of highest priority, and among equals
    /// the first in upload order. Without a budget, every ready job runs at once.
    pub fn budget(mut self, jobs: usize) -> Self {
        self.budget = jobs;
        self
    }

    /// The execution that takes `(jobs, state)`, runs every job once, and gives `state`.
    ///
    /// `work` is any program or execution. It runs once for each wave, on the layout that
    /// `layout` makes from the wave and the state, and sees what all earlier waves wrote.
    pub fn each_wave<E: IntoExecution, L: GLayout>(
        self,
        work: E,
        layout: impl Fn(Wave, &L) -> E::Layout + Send + Sync + 'static,
    ) -> GExecution<E::Params, (GJobs, L), L> {
        let work = GExecution::<E::Params, (Wave, L)>::new().add_program(
            work,
            Clone::clone,
            move |(wave, state)| layout(*wave, state),
        );
        GExecution::build(move |graph, params, (jobs, state): (GJobs, L)| {
            let sizes = self.wave_sizes(&jobs)?;
            let widest = sizes.iter().copied().max().unwrap_or(0);
            let dispatcher = Dispatcher::start(graph, jobs.buffers, widest)?;
            graph.repeat(sizes.len() as u32, (), |graph, ()| {
                let wave = dispatcher.pick(graph, sizes[graph.iteration() as usize])?;
                graph.add_with(&work, params, (wave, state.clone()))?;
                dispatcher.complete(graph, wave)
            })?;
            Ok(state)
        })
        .named("jobs")
    }

    fn wave_sizes(self, jobs: &GJobs) -> Result<Vec<usize>> {
        let invalid = |problem: &str| Err(Error::invalid("the job scheduler", problem));
        if self.budget == 0 {
            return invalid("a budget of 0 would run no job; allow at least 1");
        }
        let sizes: Vec<usize> = jobs.tables.waves(self.budget).iter().map(Vec::len).collect();
        let (waves, most) = (sizes.len(), MAX_NODES / LEAST_NODES_A_WAVE - 1);
        if waves > most {
            return invalid(&format!(
                "the jobs need {waves} waves, but a plan holds at most {most}; raise the budget, \
                 or split the job graph"
            ));
        }
        Ok(sizes)
    }
}

#[derive(Clone, Copy, GLayout)]
struct Unlock {
    jobs: GBuffer<ScheduledJob>,
    dependents: GBuffer<u32>,
    unfinished_dependencies: GBuffer<Atomic<u32>>,
    ready: GBuffer<Atomic<i32>>,
    first_leaf: GUniform<u32>,
    wave: GBuffer<ScheduledJob>,
}

#[derive(Clone, Copy, GLayout)]
struct Pick {
    jobs: GBuffer<ScheduledJob>,
    ready: GBuffer<i32>,
    first_leaf: GUniform<u32>,
    wave: GBuffer<ScheduledJob>,
}

/// The scheduler's own programs and buffers within one graph.
struct Dispatcher {
    pick: GProgram<(), Pick>,
    complete: GProgram<(), Unlock>,
    buffers: Buffers,
    layout: Unlock,
}

impl Dispatcher {
    fn start(graph: &mut Graph<'_>, buffers: Buffers, widest: usize) -> Result<Self> {
        let count = graph.capacity(buffers.jobs)?;
        let first_leaf = first_leaf(count);
        let layout = Unlock {
            jobs: buffers.jobs,
            dependents: buffers.dependents,
            unfinished_dependencies: graph.uninit(count)?,
            ready: graph.transient(first_leaf + count)?,
            first_leaf: graph.uniform(first_leaf as u32)?,
            wave: graph.uninit(widest)?,
        };
        let unlocking = |name| {
            GProgram::<(), Unlock>::builder(name).constant("ARITY", ARITY).helpers(wgsl::READY)
        };
        graph.add(unlocking("start").over(|_, l| l.jobs).each(wgsl::START)?, layout)?;
        let threads = THREADS.min(Tuning::of(graph.gpu()).most_threads);
        let complete = unlocking("complete")
            .over(|_, l| l.wave)
            .constant("THREADS", threads)
            .kernel(wgsl::COMPLETE)?;
        let pick = GProgram::<(), Pick>::builder("pick").constant("ARITY", ARITY);
        Ok(Self { pick: pick.over(|_, l| l.wave).each(wgsl::PICK)?, complete, buffers, layout })
    }

    fn pick(&self, graph: &mut Graph<'_>, size: usize) -> Result<Wave> {
        let Unlock { jobs, ready, first_leaf, wave, .. } = self.layout;
        let wave = graph.fit(wave, size)?;
        graph.add(&self.pick, Pick { jobs, ready: ready.cast(), first_leaf, wave })?;
        Ok(Wave { jobs: wave, dependencies: self.buffers.dependencies })
    }

    fn complete(&self, graph: &mut Graph<'_>, wave: Wave) -> Result<()> {
        graph.add(&self.complete, Unlock { wave: wave.jobs, ..self.layout }).map(drop)
    }
}

/// The inner nodes of the smallest full tree with a leaf for each of `jobs`.
fn first_leaf(jobs: usize) -> usize {
    let (mut inner, mut leaves) = (1, ARITY as usize);
    while leaves < jobs {
        inner += leaves;
        leaves = leaves.saturating_mul(ARITY as usize);
    }
    inner
}
