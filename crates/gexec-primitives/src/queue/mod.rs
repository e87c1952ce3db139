//! A work queue on the GPU: [`GQueue`], stock programs that fill and empty it, and a stock
//! [`Job`] record with a payload.
//!
//! ```
//! use gexec::prelude::*;
//! use gexec::queue::Status;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let mut region = GBufferRegion::new(&gpu);
//! let queue = GQueue::<u32>::new(&mut region, 2)?;
//! let items = region.upload(&[7, 8, 9])?;
//!
//! let mut plan = queue::push().compile(&mut region, &(), (items, queue))?;
//! plan.run(&mut region)?;
//! assert_eq!(region.read(plan.output())?.wait()?, [Status::DONE, Status::DONE, Status::FULL]);
//! assert_eq!(queue.read(&region)?.wait()?, [7, 8]);
//! # Ok::<_, gexec::Error>(())
//! ```

mod commit;
mod handle;
mod host;
mod job;
mod programs;
mod state;
mod status;

pub use handle::GQueue;
pub use job::{Job, PoppedJobs, pop_jobs, pop_jobs_into, push_jobs, push_jobs_into};
pub use programs::{clear, drain, drain_into, extend, pop, pop_into, push, push_into};
pub use state::Counts;
pub use status::Status;
