//! The stock programs, each against a plain CPU twin.

mod collectives;
mod compact;
mod extremes;
mod histogram;
mod pipelines;
mod pyramid;
mod reduce;
mod scan;
mod small_devices;
mod sort;
mod wide;

use gexec_tests::stock as support;
