//! Times a stock program under other tuning than its table's.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use gexec::Gpu;
use gexec_benches::cases::Case;
use gexec_benches::{Contender, Devices, Workload, medians, raise_clock};
use gexec_primitives::tuning::with_overrides;
use rayon::prelude::*;

/// Bounds the GPU memory: each variant has its own scratch and output.
const VARIANTS_AT_ONCE: usize = 8;

/// Checks and times every combination of the knobs on each line of a file.
///
/// A line is `CASE ITEMS KNOB=A,B,… KNOB=…`, and `#` starts a comment. The knobs are those of
/// `crates/gexec-primitives/src/tuning`.
#[derive(Parser)]
struct Arguments {
    /// The lines to sweep. The default is the sweep behind the tables.
    file: Option<PathBuf>,
    /// Use default limits and no features.
    #[arg(long)]
    baseline: bool,
    /// Print the profile of the first variant of each line too.
    #[arg(long)]
    profile: bool,
}

type Knobs<'a> = Vec<(&'a str, u32)>;

fn main() -> Result<()> {
    let Arguments { file, baseline, profile } = Arguments::parse();
    let text = match &file {
        Some(path) => {
            std::fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?
        }
        None => include_str!("../../sweep.txt").to_owned(),
    };
    let gpu = Devices::open_gpu(baseline)?;
    eprintln!("adapter: {}", gpu.info().name);
    let mut current = None;
    for (number, line) in (1..).zip(text.lines()) {
        let words: Vec<&str> = line.split('#').take(1).flat_map(str::split_whitespace).collect();
        if !words.is_empty() {
            sweep_line(&gpu, &words, &mut current, profile)
                .with_context(|| format!("line {number}"))?;
        }
    }
    Ok(())
}

/// `current` keeps the last line's data, which takes longer to make than a variant takes to time.
fn sweep_line(
    gpu: &Gpu,
    words: &[&str],
    current: &mut Option<(String, Workload)>,
    profile: bool,
) -> Result<()> {
    let [case, items, knobs @ ..] = words else {
        anyhow::bail!("expected a case and a number of items")
    };
    let (title, variants) = (format!("{case} {items}"), combinations(knobs)?);
    let (_, workload) = match current.take().filter(|(earlier, _)| *earlier == title) {
        Some(same) => current.insert(same),
        None => current.insert((title.clone(), Case::named(case)?.workload(gpu, items.parse()?)?)),
    };
    println!("{title}");
    let plan = |knobs: &Knobs<'_>| with_overrides(knobs, || Ok(workload.checked_plan()))?;
    if profile {
        let (mut region, mut plan) = plan(&variants[0])?;
        println!("{}", plan.profile(&mut region)?.wait()?);
    }
    for batch in variants.chunks(VARIANTS_AT_ONCE) {
        let mut contenders = Vec::new();
        for (knobs, plan) in batch.iter().zip(batch.par_iter().map(plan).collect::<Vec<_>>()) {
            let who = Vec::from_iter(knobs.iter().map(|(name, value)| format!("{name}={value}")))
                .join(" ");
            match plan {
                Ok((region, plan)) => contenders.push(Contender::plan(region, plan).called(&who)),
                Err(error) => println!("  failed {who}: {error:#}"),
            }
        }
        raise_clock(gpu)?;
        for (milliseconds, contender) in medians(&mut contenders)?.into_iter().zip(&contenders) {
            println!("  {milliseconds:.4} ms {}", contender.who);
        }
    }
    Ok(())
}

fn combinations<'a>(knobs: &[&'a str]) -> Result<Vec<Knobs<'a>>> {
    knobs.iter().try_fold(vec![Vec::new()], |earlier, knob| {
        let (name, values) = knob
            .split_once('=')
            .with_context(|| format!("expected `KNOB=VALUES`, found `{knob}`"))?;
        let values = values
            .split(',')
            .map(str::parse)
            .collect::<Result<Vec<u32>, _>>()
            .with_context(|| format!("in `{knob}`"))?;
        Ok(earlier
            .iter()
            .flat_map(|knobs| {
                values.iter().map(move |&value| [&knobs[..], &[(name, value)]].concat())
            })
            .collect())
    })
}
