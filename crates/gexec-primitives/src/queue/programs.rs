//! The stock programs for queues of any item. All keep the order of their items.

use gexec::{GBuffer, GExecution, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::queue as wgsl;

use super::{GQueue, Status};

type Statuses = GBuffer<Status>;

/// The items that were asked for, and the status of each.
type Popped<T> = (GBuffer<T>, Statuses);

#[derive(Clone, GLayout)]
struct Transfer<T: GStruct> {
    queue: GQueue<T>,
    items: GBuffer<T>,
}

#[derive(Clone, GLayout)]
struct Attempt<T: GStruct> {
    queue: GQueue<T>,
    items: GBuffer<T>,
    statuses: Statuses,
}

/// Pushes `(items, queue)` in order, and gives each item's status: [`Status::DONE`], or
/// [`Status::FULL`] for the last ones, if they do not fit. The [module](super) has an example.
pub fn push<T: GStruct>() -> GExecution<(), (GBuffer<T>, GQueue<T>), Statuses> {
    GExecution::build(|graph, _, (items, queue): (GBuffer<T>, _)| {
        let statuses = graph.uninit(items)?;
        add_push(graph, Attempt { queue, items, statuses })
    })
    .named("queue push")
}

/// [`push`] on `((items, queue), statuses)`.
pub fn push_into<T: GStruct>() -> GExecution<(), ((GBuffer<T>, GQueue<T>), Statuses), Statuses> {
    GExecution::build(|graph, _, ((items, queue), statuses)| {
        let statuses = graph.fit(statuses, items)?;
        add_push(graph, Attempt { queue, items, statuses })
    })
    .named("queue push")
}

/// Pushes `(items, queue)` in order, and gives the queue. What does not fit is reported as
/// overflow.
///
/// ```
/// # use gexec::{prelude::*, queue::*};
/// # let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
/// let layout = (region.upload(&[7, 8])?, GQueue::new(&mut region, 4)?);
/// let mut plan = queue::extend().then(queue::drain()).compile(&mut region, &(), layout)?;
/// plan.run(&mut region)?;
/// assert_eq!(region.read(plan.output())?.wait()?, [7, 8]);
/// # Ok::<_, gexec::Error>(())
/// ```
pub fn extend<T: GStruct>() -> GExecution<(), (GBuffer<T>, GQueue<T>), GQueue<T>> {
    GExecution::build(|graph, _, (items, queue)| {
        let extend = GProgram::<(), Transfer<T>>::each("push", |l| l.items, wgsl::EXTEND)?;
        Ok(graph.add(extend, Transfer { queue, items })?.queue)
    })
    .named("queue extend")
}

/// Pops `count` times, and gives `(items, statuses)`: the oldest items with [`Status::DONE`],
/// and then zeros with [`Status::EMPTY`].
///
/// ```
/// # use gexec::{prelude::*, queue::*};
/// # let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
/// let queue = GQueue::<u32>::new(&mut region, 4)?;
/// let mut plan = queue::clear().then(queue::pop(1)).compile(&mut region, &(), queue)?;
/// plan.run(&mut region)?;
/// assert_eq!(region.read(plan.output().1)?.wait()?, [Status::EMPTY]);
/// # Ok::<_, gexec::Error>(())
/// ```
pub fn pop<T: GStruct>(count: usize) -> GExecution<(), GQueue<T>, Popped<T>> {
    GExecution::build(move |graph, _, queue| {
        let (items, statuses) = (graph.uninit(count)?, graph.uninit(count)?);
        add_pop(graph, queue, items, statuses)
    })
    .named("queue pop")
}

/// [`pop`] on `(queue, (items, statuses))`. The count is the length of `items`.
pub fn pop_into<T: GStruct>() -> GExecution<(), (GQueue<T>, Popped<T>), Popped<T>> {
    GExecution::build(|graph, _, (queue, (items, statuses))| add_pop(graph, queue, items, statuses))
        .named("queue pop")
}

/// Pops every item, and gives them, oldest first, with their length on the GPU. [`extend`] has an
/// example.
pub fn drain<T: GStruct>() -> GExecution<(), GQueue<T>, GBuffer<T>> {
    GExecution::build(|graph, _, queue: GQueue<T>| {
        let items = graph.uninit(queue.length())?;
        add_drain(graph, Transfer { queue, items })
    })
    .named("queue drain")
}

/// [`drain`] on `(queue, items)`. What does not fit `items` is reported, and stays
/// in the queue.
pub fn drain_into<T: GStruct>() -> GExecution<(), (GQueue<T>, GBuffer<T>), GBuffer<T>> {
    GExecution::build(|graph, _, (queue, items)| {
        let items = graph.fit(items, queue)?;
        add_drain(graph, Transfer { queue, items })
    })
    .named("queue drain")
}

/// Starts a queue afresh with no items, as [`GQueue::clear`] does between runs.
pub fn clear<T: GStruct>() -> GExecution<(), GQueue<T>> {
    GExecution::build(|graph, _, queue: GQueue<T>| graph.clear(queue.state).map(|()| queue))
        .named("queue clear")
}

fn add_push<T: GStruct>(graph: &mut Graph<'_>, attempt: Attempt<T>) -> Result<Statuses> {
    let push = Status::program::<Attempt<T>>("push").over(|_, l| l.items).each(wgsl::PUSH)?;
    Ok(graph.add(push, attempt)?.statuses)
}

pub(super) fn add_pop<T: GStruct>(
    graph: &mut Graph<'_>,
    queue: GQueue<T>,
    items: GBuffer<T>,
    statuses: Statuses,
) -> Result<Popped<T>> {
    let statuses = graph.fit(statuses, items)?;
    let pop = Status::program::<Attempt<T>>("pop").over(|_, l| l.items).each(wgsl::POP)?;
    graph.add(pop, Attempt { queue, items, statuses })?;
    Ok((items, statuses))
}

fn add_drain<T: GStruct>(graph: &mut Graph<'_>, transfer: Transfer<T>) -> Result<GBuffer<T>> {
    let builder = GProgram::<(), Transfer<T>>::builder("pop").over(|_, l| l.items);
    Ok(graph.add(builder.never_overflows().each(wgsl::DRAIN)?, transfer)?.items)
}
