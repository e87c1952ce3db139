//! Plans: compiling, binding, encoding, and what follows from a run.
//!
//! A plan keeps three layers, each made again only when the one before it changes:
//!
//! 1. `compiled`: the dispatches with their schedule, pipelines and scratch. It lasts while the
//!    capacities and counters that it was traced for do.
//! 2. `bind`: the bind groups, which last while the wgpu resources behind the handles do.
//! 3. `params`: lengths and uniforms, which are worked out for every run.
//!
//! `walk` gives the dispatches of a run in order, and `encode` records them, with `commands` for what
//! lies between compute passes. `batches` submits a run in several parts, with `open_loops` to leave out
//! loops that have ended, and `unfinished` for the taint in between.
//!
//! After a run, `report` reads its status words, and `replay` works out what it has tainted.
//!
//! `growth` makes room after an overflow, by a report or by the `demand` of earlier runs. `ahead` makes
//! the pipelines for that beforehand, and `growing` has the public methods of both. `reload` compiles the
//! plan from newer shader files.

mod accept;
mod ahead;
mod apply;
mod background;
mod batches;
mod bind;
mod commands;
mod compiled;
mod demand;
mod encode;
mod exports;
mod growing;
mod growth;
mod limits;
mod open_loops;
mod options;
mod params;
mod pending;
mod plan;
mod reload;
mod replay;
mod report;
mod runner;
mod scratch_reuse;
mod shrink;
mod source;
mod stats;
mod taint;
mod texture_pool;
mod timer;
mod to_end;
mod unfinished;
mod walk;

pub use apply::HostLayout;
pub(crate) use apply::to_array;
pub(crate) use background::Background;
pub(crate) use compiled::Compiled;
pub use options::CompileOptions;
pub use pending::PendingPlan;
pub use plan::GPlan;
pub use report::{LoopReport, Overflow, Report, Run};
pub use stats::PlanStats;
pub(crate) use timer::Measured;
pub use to_end::SlicedRun;
