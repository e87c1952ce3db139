//! Seeing inside a plan. Nothing here costs a run anything until it is asked for.

mod escape;
mod outline;
mod profile;
mod timer;
mod units;

pub use profile::{Profile, Timing};
pub(crate) use timer::Timer;
