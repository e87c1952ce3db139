//! Programs, executions, regions and plans, without the stock programs.

mod abuse;
mod advice;
mod batches;
mod combinators;
mod common;
mod compiling;
mod composite;
mod control;
mod derives;
mod extending;
mod features;
mod lengths;
mod map_inputs;
mod maps;
mod mutations;
mod overflow;
mod readback;
mod rolling;
mod runs;
mod texture_kinds;
mod texture_views;
mod textures;
mod transients;
mod wgsl_errors;
mod whole;
