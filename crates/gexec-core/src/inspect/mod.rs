//! Seeing inside a plan. Nothing here costs a run anything until it is asked for.

mod buffers;
mod describe;
mod dot;
mod escape;
mod explanation;
mod html;
mod outline;
mod plan;
mod profile;
mod sharing;
mod tap;
mod text;
mod units;

pub use explanation::Explanation;
pub use profile::{Profile, Timing};
