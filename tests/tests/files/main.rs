//! Shaders in files: reading them, their imports, and reloading them into live plans.

mod imports;
mod reading;
mod reloading;
mod watching;

use std::path::PathBuf;

use gexec::prelude::*;
use gexec::{ProgramBuilder, Result, ShaderFiles};
use gexec_tests::*;

type Words = GBuffer<u32>;

/// A program over its one buffer, `data`.
fn builder() -> ProgramBuilder<(), Words> {
    GProgram::builder("program").over(|_, data: &Words| *data)
}

/// The item that `program` leaves in a buffer that held a one.
fn result_of(program: Result<GProgram<(), Words>>) -> Result<u32> {
    Ok(program?.apply(baseline(), &[1])?[0])
}

fn files_of(texts: &[(&str, &str)]) -> ShaderFiles {
    let files = ShaderFiles::new();
    texts.iter().for_each(|(name, text)| files.set(name, text));
    files
}

/// An empty folder for the test `name`.
fn new_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from_iter([env!("CARGO_TARGET_TMPDIR"), "shader-files", name]);
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
