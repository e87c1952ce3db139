//! The stock programs, each against a plain CPU twin.

mod arrays;
mod collectives;
mod compact;
mod doubles;
mod extremes;
mod histogram;
mod pipelines;
mod pyramid;
mod reduce;
mod regrouping;
mod scan;
mod sections;
mod small_devices;
mod sort;
mod wide;

use gexec_tests::stock as support;
