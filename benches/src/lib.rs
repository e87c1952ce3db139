//! The benchmarks of gexec: their cases, their peers, and the method that times them.

pub mod cases;
mod check;
mod data;
mod devices;
mod lampshade_peer;
mod timing;
mod workload;

pub use devices::{Devices, is_software};
pub use timing::{Contender, medians, raise_clock};
pub use workload::Workload;
