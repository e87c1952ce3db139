//! A frame's jobs, run by the GPU in the order of their dependencies and priorities.
//!
//! ```sh
//! cargo run --release --example jobs -- [--budget JOBS]
//! ```

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use gexec::jobs::{JobGraph, JobSpec, Wave};
use gexec::prelude::*;

/// Runs a frame's jobs on the GPU, and prints the order in which they ran.
#[derive(Parser)]
struct Options {
    /// The most jobs that run together
    #[arg(long, value_name = "JOBS", default_value_t = 2)]
    budget: usize,
}

/// Each job's id, name, priority and dependencies.
const FRAME: [(u32, &str, u32, &[u32]); 12] = [
    (1, "stream assets", 0, &[]),
    (2, "read input", 9, &[]),
    (3, "advance clock", 5, &[]),
    (4, "physics", 8, &[2, 3]),
    (5, "animate", 6, &[3]),
    (6, "particles", 2, &[3]),
    (7, "mix audio", 3, &[4]),
    (8, "skin meshes", 6, &[4, 5]),
    (9, "cull", 7, &[4]),
    (10, "draw shadows", 4, &[8, 9]),
    (11, "draw scene", 7, &[1, 6, 10]),
    (12, "present", 9, &[7, 11]),
];

/// What a job writes down about itself.
#[gexec::element]
struct Record {
    wave: u32,
    place: u32,
    /// The jobs on the longest chain that ends in it, which it learns from its dependencies.
    chain: u32,
}

#[derive(Clone, Copy, GLayout)]
struct Work {
    wave: Wave,
    records: GBuffer<Record>,
}

const WORK: &str = "
    let job = wave_job(i);
    var chain = 0u;
    for (var k = 0u; k < job.dependency_count; k++) {
        chain = max(chain, records[wave_dependency(job, k).index].chain);
    }
    records[job.index] = Record(loop_iteration(), i, chain + 1u);
";

fn main() -> ExitCode {
    gexec_examples::exit_code(run(Options::parse().budget))
}

fn run(budget: usize) -> Result<()> {
    let graph = JobGraph::new(FRAME.map(|(id, _, priority, dependencies)| {
        JobSpec::new(id).priority(priority).after(dependencies.iter().copied())
    }))?;
    let work = GProgram::<(), Work>::each("work", |l| l.wave, WORK)?;
    let frame =
        jobs::schedule().budget(budget).each_wave(work, |wave, &records| Work { wave, records });

    let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
    let layout = (graph.upload(&mut region)?, region.buffer(graph.len())?);
    let mut plan = frame.compile(&mut region, &(), layout)?;
    plan.run(&mut region)?;

    let mut ran: Vec<_> = region.read(plan.output())?.wait()?.into_iter().zip(FRAME).collect();
    ran.sort_by_key(|(record, _)| (record.wave, record.place));
    gexec_examples::print(|out| {
        writeln!(out, "wave  id  job            priority  chain  after")?;
        ran.iter().try_for_each(|(Record { wave, chain, .. }, (id, name, priority, after))| {
            writeln!(out, "{wave:4}  {id:2}  {name:13}  {priority:8}  {chain:5}  {after:?}")
        })
    })
}
