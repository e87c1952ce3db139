//! Slices, searches, merges, top-k and joins, each against a plain CPU twin.

mod join;
mod merge;
mod search;
mod shared_counters;
mod sizes;
mod slicing;
mod support;
mod top_k;
