//! Checks and times gexec and its peers, and prints lines `WHO CASE ITEMS MS ms`.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use clap::Parser;
use gexec_benches::cases::{ALL, Case};
use gexec_benches::{Devices, medians, raise_clock};

/// Checks and times gexec and its peers, and prints lines `WHO CASE ITEMS MS ms`.
#[derive(Parser)]
struct Arguments {
    /// Numbers of items.
    #[arg(default_value = "1000000")]
    sizes: Vec<NonZeroUsize>,
    /// Only these cases, with commas between them.
    #[arg(long, value_delimiter = ',', value_parser = Case::named)]
    cases: Vec<Case>,
    /// Use default limits and no features, as a browser or a phone has.
    #[arg(long)]
    baseline: bool,
    /// Leave lampshade out, and do not open its device.
    #[arg(long)]
    no_lampshade: bool,
    /// Print a line `CASE KIND` for each case, and run nothing.
    #[arg(long)]
    list: bool,
}

fn main() -> Result<()> {
    let Arguments { sizes, cases, baseline, no_lampshade, list } = Arguments::parse();
    let is_chosen = !cases.is_empty();
    let mut cases = if is_chosen { cases } else { ALL.to_vec() };
    if list {
        cases.iter().for_each(|case| println!("{} {}", case.name, case.kind_name()));
        return Ok(());
    }
    let open = if no_lampshade { Devices::without_lampshade } else { Devices::open };
    let devices = open(baseline)?;
    eprintln!("adapter: {}", devices.gpu.info().name);
    // A case that was asked for by name runs anyway, so that its error names the missing feature.
    cases.retain(|case| is_chosen || case.runs_on(&devices.gpu));
    let of_any_size = || cases.iter().filter(|case| case.fixed_size(&devices).is_none());
    let sized = sizes.iter().flat_map(|items| of_any_size().map(|case| (case, items.get())));
    let fixed = cases.iter().filter_map(|case| Some((case, case.fixed_size(&devices)?)));
    let mut failures = 0;
    for (case, items) in sized.chain(fixed) {
        // One size that the device cannot hold should not cost the other figures.
        if let Err(error) = compare(&devices, *case, items)
            .with_context(|| format!("{} of {items} items", case.name))
        {
            eprintln!("error: {error:#}");
            failures += 1;
        }
    }
    anyhow::ensure!(failures == 0, "{failures} cases failed");
    Ok(())
}

fn compare(devices: &Devices, case: Case, items: usize) -> Result<()> {
    let print = |who: &str, time: f64| println!("{who} {} {items} {time:.4} ms", case.name);
    if let Some(measure) = case.once() {
        print("gexec", measure(&devices.gpu, items)?.as_secs_f64() * 1e3);
        return Ok(());
    }
    let mut contenders = case.contenders(devices, items)?;
    raise_clock(&devices.gpu)?;
    for (milliseconds, contender) in medians(&mut contenders)?.into_iter().zip(&contenders) {
        print(&contender.who, milliseconds);
    }
    Ok(())
}
