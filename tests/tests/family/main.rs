//! Segments, runs, partition, indexing and expansion, each against a plain CPU twin.

mod expand;
mod indexing;
mod partition;
mod pipelines;
mod runs;
mod segmented;
mod support;
