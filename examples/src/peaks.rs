//! The small pipeline that the example `inspect` and the manual's page on debugging look into.

use gexec::prelude::*;

/// Compiles the pipeline for `samples`, in a new region on the fastest device.
pub fn peaks_of(samples: &[f32]) -> gexec::Result<(GBufferRegion, GPlan<GBuffer<f32>>)> {
    let mut region = GBufferRegion::new(&Gpu::request().block_on()?);
    let signal = Signal { samples: region.upload(samples)? };
    let plan = peaks()?.compile(&mut region, &(), signal)?;
    Ok((region, plan))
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
