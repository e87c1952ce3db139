//! The work queue and the job scheduler.

mod job_graph;
mod kernels;
mod model;
mod overflow;
mod payloads;
mod scheduler;
mod stock;

use gexec::Result;
use gexec::prelude::*;

fn items_of<T: GStruct>(region: &GBufferRegion, queue: GQueue<T>) -> Result<Vec<T>> {
    queue.read(region)?.wait()
}

/// The length, pushes, pops and refusals.
fn counts_of<T: GStruct>(region: &GBufferRegion, queue: GQueue<T>) -> Result<[u64; 4]> {
    let counts = queue.counts(region)?.wait()?;
    Ok([counts.len as u64, counts.pushed, counts.popped, counts.refused])
}

/// A queue that holds `items` from the last slot of its ring on, so that they wrap round.
fn wrapped<T: GStruct>(
    region: &mut GBufferRegion,
    capacity: usize,
    items: &[T],
) -> Result<GQueue<T>> {
    let queue = GQueue::starting_at(region, capacity, capacity as u32 - 1)?;
    let items = region.upload(items)?;
    gexec_tests::run(region, gexec::queue::extend(), (items, queue))?;
    Ok(queue)
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}
