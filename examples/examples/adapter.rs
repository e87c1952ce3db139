//! Prints the adapter that gexec would use, and fails if there is none.

use std::process::ExitCode;

use gexec::prelude::*;
use gexec_examples::{exit_code, print};

fn main() -> ExitCode {
    exit_code(Gpu::request().block_on().map_err(Into::into).and_then(|gpu| {
        let info = gpu.info();
        print(|out| writeln!(out, "{} ({}, {:?})", info.name, info.backend, info.device_type))
    }))
}
