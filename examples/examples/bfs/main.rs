//! Breadth-first search with a `GQueue` as its frontier, in a loop that the GPU ends.
//!
//! ```sh
//! cargo run --release --example bfs -- [FILE.mtx] [--source V] [--distances]
//! ```

mod edges;
mod matrix_market;
mod search;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use gexec::prelude::*;

use edges::Edges;
use search::Found;

/// Breadth-first search on the GPU.
#[derive(Parser)]
struct Options {
    /// A Matrix Market file, in which every stored entry is an edge from its row to its column,
    /// and back if the matrix is symmetric [default: a generated maze]
    file: Option<PathBuf>,
    /// The vertex to start from, counted from 0
    #[arg(long, value_name = "V", default_value_t = 0, allow_negative_numbers = true)]
    source: u32,
    /// Print only each vertex's distance, one a line, and -1 where it cannot be reached
    #[arg(long)]
    distances: bool,
}

fn main() -> ExitCode {
    gexec_examples::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Result<()> {
    let gpu = Gpu::request().block_on()?;
    let edges = match &options.file {
        Some(path) => {
            let context = || format!("cannot read {}", path.display());
            let bytes = std::fs::read(path).with_context(context)?;
            matrix_market::parse(&bytes, search::most_vertices(&gpu)).with_context(context)?
        }
        None => Edges::maze(300),
    };
    let found = search::search(&gpu, &edges, options.source)?;
    gexec_examples::print(|out| match options.distances {
        true => found.distances.iter().try_for_each(|distance| writeln!(out, "{distance}")),
        false => summarise(out, &edges, options.source, &found),
    })
}

fn summarise(out: &mut dyn Write, edges: &Edges, source: u32, found: &Found) -> io::Result<()> {
    let reached = found.distances.iter().filter(|&&distance| distance >= 0);
    writeln!(out, "vertices  {}", edges.vertices)?;
    writeln!(out, "edges     {} (directed)", edges.pairs.len())?;
    writeln!(out, "reached   {} from vertex {source}", reached.clone().count())?;
    writeln!(out, "farthest  {}", reached.max().unwrap_or(&0))?;
    writeln!(out, "runs      {} of up to {} levels", found.runs, search::LEVELS_A_RUN)
}
