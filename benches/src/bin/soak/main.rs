//! Sends numbered items through a small `GQueue`, with pushes and pops in the same dispatches, and
//! fails if one is lost, doubled, torn or out of order.
//!
//! ```sh
//! cargo run --release --bin soak -- [--items N] [--capacity N]
//! ```

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use gexec::prelude::*;

const ROUNDS_A_RUN: u32 = 1000;
const NOTHING: u32 = u32::MAX;

/// A soak test of `GQueue`.
#[derive(Parser)]
struct Options {
    /// How many items pass through
    #[arg(long, default_value_t = 1_000_000_000, value_parser = clap::value_parser!(u32).range(..=1 << 30))]
    items: u32,
    /// The ring's size
    #[arg(long, default_value_t = 16_381, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    capacity: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable, GStruct)]
struct Worker {
    round: u32,
    /// The id that it has yet to push.
    held: u32,
    /// The round in which the last item that it popped was pushed.
    newest: u32,
    doubled: u32,
    torn: u32,
    out_of_order: u32,
}

#[derive(Clone, Copy, GLayout)]
struct Soak {
    work: GQueue<[u32; 4]>,
    workers: GBuffer<Worker>,
    next_id: GBuffer<Atomic<u32>>,
    /// A bit for each id.
    delivered: GBuffer<Atomic<u32>>,
}

fn main() -> Result<()> {
    let Options { items, capacity } = Options::parse();
    let round = GProgram::<(), Soak>::builder("round")
        .over(|_, l| l.workers)
        .constant("ITEMS", items)
        .constant("NOTHING", NOTHING)
        .helpers(include_str!("round.wgsl"))
        .each("take_turn(i);")?;

    let gpu = Gpu::request().block_on()?;
    let mut region = GBufferRegion::new(&gpu);
    // The counts pass 2³² half way.
    let start = u32::MAX - items / 2;
    let idle = Worker { held: NOTHING, ..Worker::default() };
    let soak = Soak {
        work: GQueue::starting_at(&mut region, capacity as usize, start)?,
        workers: region.upload(&vec![idle; capacity as usize])?,
        next_id: region.buffer(1)?,
        delivered: region.buffer(items.div_ceil(32) as usize)?,
    };
    let mut plan = round.repeat(|_| ROUNDS_A_RUN).compile(&mut region, &(), soak)?;

    // The last run is one in which nothing moves.
    let began = Instant::now();
    let (mut counts, mut last) = (soak.work.counts(&region)?.wait()?, None);
    while last.replace(counts) != Some(counts)
        && counts.popped <= u64::from(start) + u64::from(items)
    {
        plan.run(&mut region)?;
        counts = soak.work.counts(&region)?.wait()?;
    }
    let seconds = began.elapsed().as_secs_f64();

    let workers = region.read(soak.workers)?.wait()?;
    let total =
        |count: fn(&Worker) -> u32| workers.iter().map(|w| u64::from(count(w))).sum::<u64>();
    let bits = region.read(soak.delivered)?.wait()?;
    let lost = items - bits.iter().map(|word| word.0.count_ones()).sum::<u32>();
    let faults = [lost.into(), total(|w| w.doubled), total(|w| w.torn), total(|w| w.out_of_order)];
    let [lost, doubled, torn, out_of_order] = faults;
    let (popped, rounds) = (counts.popped - u64::from(start), workers[0].round);
    println!("{}", gpu.info().name);
    println!("{popped} items through a ring of {capacity} in {rounds} rounds and {seconds:.1} s");
    println!("{} pushes found it full and were tried again", counts.refused);
    println!("{lost} lost, {doubled} doubled, {torn} torn, {out_of_order} out of order");
    ensure!(faults == [0; 4] && popped == items.into(), "the queue broke its promises");
    Ok(())
}
