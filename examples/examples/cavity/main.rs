//! The lid-driven cavity: a unit square of fluid whose top slides at speed 1, run until steady.
//!
//! ```text
//! cargo run --release --example cavity -- --re 100 --size 64
//! ```

mod flow;
mod plot;
mod reference;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use flow::Flow;
use gexec::prelude::*;
use gexec_examples::{exit_code, print};
use indicatif::ProgressBar;

/// Each profile's velocity, and the axis that it runs along.
const NAMES: [[char; 2]; 2] = [['u', 'y'], ['v', 'x']];

/// The lid-driven cavity, beside published results at Re 100 and Re 1000.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Arguments {
    /// The Reynolds number.
    #[arg(long, default_value_t = 100.0)]
    re: f32,
    /// Cells along each side.
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u32).range(2..))]
    size: u32,
    /// Print only lines `u,Y,VALUE` and `v,X,VALUE` along the two centre lines.
    #[arg(long)]
    csv: bool,
    /// Give up after this many steps.
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..))]
    max_steps: u32,
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}

fn run(Arguments { re, size, csv, max_steps }: Arguments) -> Result<()> {
    ensure!((1e-20..=1e20).contains(&re), "--re must be from 1e-20 to 1e20, but is {re:?}");
    let gpu = Gpu::request().block_on()?;
    let spinner = ProgressBar::new_spinner();
    let flow = Flow::settle(&gpu, re, size, max_steps, |Flow { steps, time, change, .. }| {
        spinner.set_message(format!("step {steps}, time {time:.2}, change {change:.1e}"));
    })?;
    spinner.finish_and_clear();

    let (profiles, reference) = (flow.profiles(), reference::at(re));
    let Flow { steps, time, change, .. } = flow;
    print(|out| {
        if !csv {
            writeln!(out, "Re {re:?} on {size}² cells: {steps} steps to time {:?}", time as f32)?;
            if re / size as f32 > flow::RESOLVED {
                writeln!(
                    out,
                    "The grid is too coarse for this flow: the scheme's damping shapes it."
                )?;
            }
        }
        for (line, (names, profile)) in NAMES.into_iter().zip(&profiles).enumerate() {
            if csv {
                let mut points = profile.0.iter();
                points
                    .try_for_each(|(place, value)| writeln!(out, "{},{place},{value}", names[0]))?;
            } else {
                let points = reference.as_ref().map_or(&[][..], |lines| &lines[line]);
                plot::plot(out, names, profile, points)?;
            }
        }
        Ok(())
    })?;
    ensure!(
        flow.is_steady(),
        "not steady after {steps} steps: the flow still changes by {change:.1e}"
    );
    Ok(())
}
