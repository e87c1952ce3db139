//! Two kernels of one's own, composed into one submission.

use gexec::prelude::*;

#[derive(Clone, Copy, GLayout)]
struct Double {
    input: GBuffer<f32>,
    output: GBuffer<f32>,
}

#[gexec::element]
struct Offset {
    value: f32,
}

#[derive(Clone, Copy, GLayout)]
struct Add {
    input: GBuffer<f32>,
    output: GBuffer<f32>,
    offset: GUniform<Offset>,
}

#[derive(Clone, Copy, GLayout)]
struct Stages {
    input: GBuffer<f32>,
    doubled: GBuffer<f32>,
    output: GBuffer<f32>,
    offset: GUniform<Offset>,
}

fn main() -> gexec::Result<()> {
    let double =
        GProgram::<(), Double>::each("double", |l| l.input, "output[i] = input[i] * 2.0;")?;
    let add =
        GProgram::<(), Add>::each("add", |l| l.input, "output[i] = input[i] + offset.value;")?;

    let pipeline = GExecution::<(), Stages>::new()
        .add_program(&double, |_| (), |l| Double { input: l.input, output: l.doubled })
        .add_program(&add, |_| (), |l| Add { input: l.doubled, output: l.output, offset: l.offset })
        .map(|l| l.output);

    let data = [1.0, 2.0, 3.0, 4.0];
    let gpu = Gpu::request().block_on()?;
    let mut region = GBufferRegion::new(&gpu);
    let stages = Stages {
        input: region.upload(&data)?,
        doubled: region.transient(data.len()),
        output: region.buffer(data.len())?,
        offset: region.uniform(Offset { value: 0.0 })?,
    };
    let mut plan = pipeline.compile(&mut region, &(), stages)?;

    // The plan is compiled once. A uniform can change between its runs.
    for value in [10.0, 0.5] {
        region.set(stages.offset, Offset { value })?;
        plan.run(&mut region)?;
        println!("{data:?} * 2 + {value} = {:?}", region.read(plan.output())?.wait()?);
    }
    Ok(())
}
