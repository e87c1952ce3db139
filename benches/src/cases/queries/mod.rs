//! Queries in the style of TPC-H, on random tables whose lines are in no order. The items are the
//! lines. `python/jax_workloads.py` has the peer of Q1, and `python/torch_programs.py` that of Q3.

mod q1;
mod q3;
mod tables;

use std::time::Duration;

use anyhow::Result;
use gexec::Gpu;
pub(super) use q1::workload as q1;
pub(super) use q3::workload as q3;

/// The time of the first compile of Q3, which needs many large pipelines. It is cold only in a new
/// process, with the driver's shader cache turned off.
pub(super) fn compile_q3(gpu: &Gpu, lines: usize) -> Result<Duration> {
    q3(gpu, lines)?.first_compile()
}
