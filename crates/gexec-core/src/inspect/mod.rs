//! Seeing inside a plan. Nothing here costs a run anything until it is asked for.

mod describe;
mod dot;
mod escape;
mod explanation;
mod html;
mod outline;
mod profile;
mod tap;
mod text;
mod timer;
mod units;

pub use explanation::Explanation;
pub use profile::{Profile, Timing};
pub(crate) use tap::Tap;
pub(crate) use timer::Timer;
