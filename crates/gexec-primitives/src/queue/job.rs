//! The stock job record, and the programs that know its payload.

use bytemuck::{Pod, Zeroable};
use gexec::{Error, GBuffer, GExecution, GUniform, Graph, Result};
use gexec_derive::{GLayout, GStruct};
use gexec_shaders::queue as wgsl;

use super::programs::add_pop;
use super::{GQueue, Status};

/// The words of all payloads, which a job points into.
type Arena = GBuffer<u32>;
type Jobs = GBuffer<Job>;
type Statuses = GBuffer<Status>;

/// A queue item with a payload of any size, which lives in a separate buffer of words: the arena.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, GStruct)]
pub struct Job {
    /// The job's type, which means whatever the application likes.
    pub kind: u32,
    /// The payload's first word in the arena.
    pub offset: u32,
    /// The payload's length.
    pub words: u32,
}

impl Job {
    /// Appends `payload` to an `arena` that is yet to be uploaded, and gives the job for it.
    pub fn with_payload(kind: u32, payload: &[u32], arena: &mut Vec<u32>) -> Result<Self> {
        let end = u32::try_from(arena.len() + payload.len())
            .map_err(|_| Error::invalid("an arena", "it would pass 2³² words; use several"))?;
        let offset = arena.len() as u32;
        arena.extend_from_slice(payload);
        Ok(Self { kind, offset, words: end - offset })
    }
}

/// The result of [`pop_jobs`].
#[derive(Clone, Copy, Debug, GLayout)]
pub struct PoppedJobs {
    /// The jobs, oldest first, as they were pushed.
    pub jobs: GBuffer<Job>,
    /// The payload of job `k` from word `k * stride` on, cut or padded with zeros to the stride.
    pub payloads: GBuffer<u32>,
    /// [`Status::DONE`], [`Status::TRUNCATED`], [`Status::BAD_PAYLOAD`] or [`Status::EMPTY`].
    pub statuses: GBuffer<Status>,
}

#[derive(Clone, Copy, GLayout)]
struct Push {
    jobs: GBuffer<Job>,
    arena: Arena,
    queue: GQueue<Job>,
    statuses: Statuses,
}

#[derive(Clone, Copy, GLayout)]
struct Unpack {
    jobs: GBuffer<Job>,
    arena: Arena,
    stride: GUniform<u32>,
    statuses: Statuses,
    payloads: GBuffer<u32>,
    payload_words: GBuffer<u32>,
}

/// Pushes `(jobs, arena, queue)` in any order, and gives each job's status: [`Status::DONE`],
/// [`Status::FULL`], or [`Status::BAD_PAYLOAD`] if it points past the arena's length.
/// [`pop_jobs`] has an example.
pub fn push_jobs() -> GExecution<(), (Jobs, Arena, GQueue<Job>), Statuses> {
    GExecution::build(|graph, _, (jobs, arena, queue): (GBuffer<Job>, _, _)| {
        let statuses = graph.uninit(jobs)?;
        add_push(graph, Push { jobs, arena, queue, statuses })
    })
    .named("queue push jobs")
}

/// [`push_jobs`] on `((jobs, arena, queue), statuses)`.
pub fn push_jobs_into() -> GExecution<(), ((Jobs, Arena, GQueue<Job>), Statuses), Statuses> {
    GExecution::build(|graph, _, ((jobs, arena, queue), statuses)| {
        let statuses = graph.fit(statuses, jobs)?;
        add_push(graph, Push { jobs, arena, queue, statuses })
    })
    .named("queue push jobs")
}

/// Pops `count` times from `(queue, arena)`, and copies each payload out to `stride` words.
///
/// ```
/// # use gexec::{prelude::*, queue::*};
/// # let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
/// let mut words = Vec::new();
/// let job = Job::with_payload(1, &[5, 6], &mut words)?;
/// let (jobs, arena) = (region.upload(&[job])?, region.upload(&words)?);
/// let queue = GQueue::new(&mut region, 4)?;
///
/// let pop = queue::pop_jobs(1, 3).contramap(|&(_, arena, queue)| (queue, arena));
/// let mut plan = queue::push_jobs().zip(pop).compile(&mut region, &(), (jobs, arena, queue))?;
/// plan.run(&mut region)?;
/// assert_eq!(region.read(plan.output().1.payloads)?.wait()?, [5, 6, 0]);
/// # Ok::<_, gexec::Error>(())
/// ```
pub fn pop_jobs(count: usize, stride: u32) -> GExecution<(), (GQueue<Job>, Arena), PoppedJobs> {
    GExecution::build(move |graph, _, (queue, arena)| {
        let (jobs, statuses) = (graph.uninit(count)?, graph.uninit(count)?);
        let payloads = graph.uninit(count.saturating_mul(stride as usize))?;
        let popped = PoppedJobs { jobs, payloads, statuses };
        add_unpack(graph, queue, arena, popped, stride, |_, _| Ok(payloads))
    })
    .named("queue pop jobs")
}

/// [`pop_jobs`] on `((queue, arena), output)`. The count is the length of the output's `jobs`.
pub fn pop_jobs_into(
    stride: u32,
) -> GExecution<(), ((GQueue<Job>, Arena), PoppedJobs), PoppedJobs> {
    GExecution::build(move |graph, _, ((queue, arena), output): (_, PoppedJobs)| {
        add_unpack(graph, queue, arena, output, stride, |graph, payload_words| {
            let needed = graph.counted_by(output.payloads, payload_words, 0)?;
            graph.fit(output.payloads, needed)
        })
    })
    .named("queue pop jobs")
}

fn add_push(graph: &mut Graph<'_>, layout: Push) -> Result<Statuses> {
    let push = Status::program::<Push>("push").over(|_, l| l.jobs).helpers(wgsl::PAYLOAD);
    Ok(graph.add(push.each(wgsl::PUSH_JOBS)?, layout)?.statuses)
}

/// `fit_payloads` is given a buffer that holds the number of payload words.
fn add_unpack(
    graph: &mut Graph<'_>,
    queue: GQueue<Job>,
    arena: Arena,
    PoppedJobs { jobs, payloads, statuses }: PoppedJobs,
    stride: u32,
    fit_payloads: impl FnOnce(&mut Graph<'_>, GBuffer<u32>) -> Result<GBuffer<u32>>,
) -> Result<PoppedJobs> {
    let program = |name| Status::program::<Unpack>(name).helpers(wgsl::PAYLOAD);
    let grade = program("grade payloads").over(|_, l| l.jobs).each(wgsl::GRADE_PAYLOADS)?;
    let copy = program("copy payloads").over(|_, l| l.payloads).each(wgsl::COPY_PAYLOADS)?;

    let (jobs, statuses) = add_pop(graph, queue, jobs, statuses)?;
    let (stride, payload_words) = (graph.uniform(stride)?, graph.transient(1)?);
    let layout =
        graph.add(grade, Unpack { jobs, arena, stride, statuses, payloads, payload_words })?;
    let payloads = fit_payloads(graph, payload_words)?;
    graph.add(copy, Unpack { payloads, ..layout })?;
    Ok(PoppedJobs { jobs, payloads, statuses })
}
