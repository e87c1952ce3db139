//! Runs a DAG of jobs on the GPU, in waves and in one submission.
//!
//! A [`JobGraph`] is checked on the host and uploaded. [`schedule`] then runs your program once
//! for each [`Wave`] of jobs whose dependencies are done.
//!
//! ```
//! use gexec::jobs::{JobGraph, JobSpec, Wave};
//! use gexec::prelude::*;
//!
//! #[derive(Clone, Copy, GLayout)]
//! struct Work { wave: Wave, totals: GBuffer<u32> }
//!
//! let work = GProgram::<(), Work>::each("work", |l| l.wave, "
//!     let job = wave_job(i);
//!     var total = job.id;
//!     for (var k = 0u; k < job.dependency_count; k++) {
//!         total += totals[wave_dependency(job, k).index];
//!     }
//!     totals[job.index] = total;
//! ")?;
//! let frame = jobs::schedule().each_wave(work, |wave, &totals| Work { wave, totals });
//!
//! let graph = JobGraph::new([JobSpec::new(1), JobSpec::new(20), JobSpec::new(300).after([1, 20])])?;
//! # let gpu = Gpu::request().block_on()?;
//! let mut region = GBufferRegion::new(&gpu);
//! let (jobs, totals) = (graph.upload(&mut region)?, region.buffer(graph.len())?);
//! frame.compile(&mut region, &(), (jobs, totals))?.run(&mut region)?;
//! assert_eq!(region.read(totals)?.wait()?, [1, 20, 321]);
//! # Ok::<_, gexec::Error>(())
//! ```

mod graph;
mod handle;
mod scheduler;
mod spec;
mod tables;
mod wave;

pub use graph::{JobGraph, Lane};
pub use handle::GJobs;
pub use scheduler::{Scheduler, schedule};
pub use spec::JobSpec;
pub use wave::Wave;
