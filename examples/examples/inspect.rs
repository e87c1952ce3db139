//! Looks inside a small pipeline: prints its explanation and its profile, runs it checked with
//! two taps, and writes a page, a DOT graph and a trace.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use gexec::prelude::*;

/// Explains and profiles a small pipeline.
#[derive(Parser)]
struct Options {
    /// The folder for plan.html, plan.dot and trace.json.
    #[arg(long, default_value = "target/inspect")]
    out: PathBuf,
}

#[derive(Clone, Copy, GLayout)]
struct Filter {
    input: GBuffer<f32>,
    output: GBuffer<f32>,
}

#[derive(Clone, Copy, GLayout)]
struct Signal {
    samples: GBuffer<f32>,
}

/// Smooths a signal's power, and keeps its peaks.
fn peaks() -> gexec::Result<GExecution<(), Signal, GBuffer<f32>>> {
    let filter = |name, body| GProgram::<(), Filter>::each(name, |l| l.input, body);
    let clip = filter("clip", "output[i] = min(input[i], 0.9);")?;
    let preview = filter("preview", "output[i] = sqrt(input[i]);")?;
    let blur = filter(
        "blur",
        "let last = input_len() - 1u;\n\
         output[i] = (input[max(i, 1u) - 1u] + input[i] + input[min(i + 1u, last)]) / 3.0;",
    )?;
    let keep = filter("keep", "if input[i] > 0.6 { output_push(input[i]); }")?;

    Ok(GExecution::build(move |graph, _, Signal { samples }| {
        let apply = |graph: &mut Graph<'_>, program, input| {
            let output = graph.transient(input)?;
            graph.add(program, Filter { input, output }).map(|filter: Filter| filter.output)
        };
        let power = graph.named("prepare", |graph| {
            let squares = graph.map(samples, "x * x")?;
            apply(graph, &clip, squares)
        })?;
        // Nothing reads this, so it is culled.
        apply(graph, &preview, power)?;
        let smooth = graph.named("smooth", |graph| {
            graph.repeat(8, power, |graph, input| apply(graph, &blur, input))
        })?;
        let output = graph.transient(Size::counted(1 << 16))?;
        Ok(graph.add(&keep, Filter { input: smooth, output })?.output)
    }))
}

fn main() -> anyhow::Result<()> {
    let Options { out } = Options::parse();
    let gpu = Gpu::request().block_on()?;
    let mut region = GBufferRegion::new(&gpu);
    let samples: Vec<f32> = (0..1 << 18).map(|_| fastrand::f32()).collect();
    let signal = Signal { samples: region.upload(&samples)? };
    let mut plan = peaks()?.compile(&mut region, &(), signal)?;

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
