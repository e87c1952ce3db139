//! The stock programs, each against a plain CPU twin.

mod collectives;
mod compact;
mod histogram;
mod pipelines;
mod reduce;
mod scan;
mod sort;

use gexec_tests::stock as support;
