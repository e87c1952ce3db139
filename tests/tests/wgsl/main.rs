//! How gexec reads WGSL: names and scopes, the preprocessor, `arrayLength`, pushes and messages.

mod array_length;
mod entry_points;
mod existing_shaders;
mod fusion;
mod halves;
mod messages;
mod names;
mod preprocessor;
mod pushes;
mod rounding;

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
