//! How gexec reads WGSL: names and scopes, the preprocessor, `arrayLength`, pushes, messages, and
//! the library of 64-bit and random numbers.

mod array_length;
mod entry_points;
mod existing_shaders;
mod fusion;
mod halves;
mod integers64;
mod large_values;
mod library;
mod messages;
mod names;
mod native64;
mod preprocessor;
mod pushes;
mod random;
mod rounding;
mod warnings;

use gexec::prelude::*;
use gexec::{ProgramBuilder, Result};
use gexec_tests::baseline;

type Words = GBuffer<u32>;

/// A program over its one buffer, `data`.
fn builder() -> ProgramBuilder<(), Words> {
    GProgram::builder("program").over(|_, data: &Words| *data)
}

/// The item that `program` leaves in a buffer that held one zero.
fn result_of(program: Result<GProgram<(), Words>>) -> Result<u32> {
    Ok(program?.apply(baseline(), &[0])?[0])
}
