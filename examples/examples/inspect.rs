//! Looks inside a small pipeline: prints its explanation and its profile, runs it checked with
//! two taps, and writes a page, a DOT graph and a trace. The pipeline is in `src/peaks.rs`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use gexec_examples::peaks_of;

/// Explains and profiles a small pipeline.
#[derive(Parser)]
struct Options {
    /// The folder for plan.html, plan.dot and trace.json.
    #[arg(long, default_value = "target/inspect")]
    out: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Options { out } = Options::parse();
    let samples: Vec<f32> = (0..1 << 18).map(|_| fastrand::f32()).collect();
    let (mut region, mut plan) = peaks_of(&samples)?;

    // The first run pays for the driver's last compilation.
    plan.run(&mut region)?.wait()?;
    let profile = plan.profile(&mut region)?.wait()?;
    let explanation = plan.explain().with_profile(&profile);
    println!("{explanation}\n{profile}");

    plan.set_checked(&mut region, true)?;
    let squares = plan.tap::<f32>(&mut region, "prepare/map")?;
    let blurred = plan.tap::<f32>(&mut region, "smooth/repeat/blur[0]")?;
    plan.run(&mut region)?.wait()?;
    println!("no index is out of range");
    println!("samples       {:.3?}", &samples[..4]);
    for (name, tap) in [("squares", squares), ("blurred once", blurred)] {
        println!("{name:<13} {:.3?}", region.read_range(tap, ..4)?.wait()?);
    }

    fs::create_dir_all(&out).with_context(|| format!("creating {}", out.display()))?;
    let files = [
        ("plan.html", explanation.to_html()),
        ("plan.dot", explanation.to_dot()),
        ("trace.json", profile.to_trace()),
    ];
    for (name, contents) in files {
        let path = out.join(name);
        fs::write(&path, contents).with_context(|| format!("writing {}", path.display()))?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
