//! Features that must stay right in combination. Each test is a small program that joins a few.

mod accept_taint;
mod carried_state;
mod common;
mod counted_views;
mod false_recovery;
mod growing;
mod growing_steadily;
mod planning;
mod proved_overwrites;
mod recovery;
mod resized_results;
mod results;
mod shrinking;
mod stale_counters;
mod taint_in_gates;
mod taint_in_memory;
mod taint_in_queue_order;
