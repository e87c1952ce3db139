//! Pushes and pops of 16-byte items, each with a status, through a ring that they fill exactly.
//! The plain cases call the queue from a kernel, where each item takes a ticket.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use gexec::prelude::*;
use gexec::queue::Status;
use rayon::slice::ParallelSliceMut;

use crate::Contender;
use crate::data::random;

type Item = [u32; 4];
type Transfer = GExecution<(), Buffers>;

#[derive(Clone, Copy, GLayout)]
struct Buffers {
    work: GQueue<Item>,
    input: GBuffer<Item>,
    output: GBuffer<Item>,
    statuses: GBuffer<Status>,
}

fn kernel(name: &str, body: &str) -> Result<Transfer> {
    Ok(GProgram::<(), Buffers>::each(name, |l| l.input, body)?.into_execution())
}

fn stock_push() -> Transfer {
    Transfer::new().add_program(queue::push_into(), |_| (), |l| ((l.input, l.work), l.statuses))
}

fn stock_pop() -> Transfer {
    Transfer::new().add_program(queue::pop_into(), |_| (), |l| (l.work, (l.output, l.statuses)))
}

pub(super) fn push(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let push = kernel("push", "statuses[i] = u32(!work_try_push(input[i]));")?;
    timed(gpu, items, Timed::Push, [push, stock_pop()])
}

pub(super) fn pop(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let body = "var item: work_item; statuses[i] = 2u * u32(!work_pop(&item)); output[i] = item;";
    timed(gpu, items, Timed::Pop, [stock_push(), kernel("pop", body)?])
}

pub(super) fn push_stock(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    timed(gpu, items, Timed::Push, [stock_push(), stock_pop()])
}

pub(super) fn pop_stock(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    timed(gpu, items, Timed::Pop, [stock_push(), stock_pop()])
}

enum Timed {
    Push,
    Pop,
}

/// A run fills or empties the ring, so the opposite one comes between two, off the clock.
fn timed(gpu: &Gpu, items: usize, timed: Timed, both: [Transfer; 2]) -> Result<Vec<Contender>> {
    let mut data = bytemuck::cast_slice::<u32, Item>(&random(1, 4 * items, u32::MAX)).to_vec();
    let mut region = GBufferRegion::new(gpu);
    let buffers = Buffers {
        work: GQueue::starting_at(&mut region, items, u32::MAX)?,
        input: region.upload(&data)?,
        output: region.buffer(items)?,
        statuses: region.buffer(items)?,
    };
    let [push, pop] = both.map(|transfer| transfer.compile(&mut region, &(), buffers));
    let (mut push, mut pop) = (push?, pop?);
    for plan in [&mut push, &mut pop] {
        plan.run(&mut region)?;
        let statuses = region.read(buffers.statuses)?.wait()?;
        ensure!(statuses.iter().all(|&status| status == Status::DONE), "an item was refused");
    }
    let mut delivered = region.read(buffers.output)?.wait()?;
    delivered.par_sort_unstable();
    data.par_sort_unstable();
    ensure!(delivered == data, "the items popped are not those pushed");

    let (mut measured, mut opposite, len_before) = match timed {
        Timed::Push => (push, pop, 0),
        Timed::Pop => (pop, push, items),
    };
    let region = Arc::new(Mutex::new(region));
    let shared = region.clone();
    let run = move || Ok(measured.run(&mut shared.lock().expect("no run panics")).map(drop)?);
    Ok(vec![Contender::on(gpu, "gexec", run).prepared_by(move || {
        let mut region = region.lock().expect("no run panics");
        opposite.run(&mut region)?;
        let counts = buffers.work.counts(&region)?.wait()?;
        ensure!((counts.len, counts.refused) == (len_before, 0), "a run went wrong: {counts:?}");
        Ok(())
    })])
}
