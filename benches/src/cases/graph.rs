//! What the graph itself costs.

use anyhow::{Result, ensure};
use gexec::prelude::*;
use gexec::{CompileOptions, wgpu};

use crate::Contender;
use crate::data::{random, sorted_by};

/// The items of each node of a chain: 16 workgroups.
const CHAIN_ITEMS: usize = 4096;

#[derive(Clone, Copy, GLayout)]
struct Step {
    input: GBuffer<u32>,
    output: GBuffer<u32>,
}

impl Step {
    fn zeroed(region: &mut GBufferRegion, items: usize) -> Result<Self> {
        Ok(Self { input: region.buffer(items)?, output: region.buffer(items)? })
    }
}

fn add_one() -> Result<GProgram<(), Step>> {
    Ok(GProgram::<(), Step>::each("add_one", |step| step.input, "output[i] = input[i] + 1u;")?)
}

fn ping_pong(nodes: usize) -> Result<GExecution<(), Step>> {
    let swapping = add_one()?.map(|step| Step { input: step.output, output: step.input });
    Ok(swapping.repeat(move |_| nodes as u32))
}

/// The cases that measure a dispatch give each node its own.
fn unoptimised() -> CompileOptions {
    CompileOptions::default().optimise(false)
}

/// Dependent nodes, beside hand-written wgpu with one pass and cached bind groups.
pub(super) fn chain(gpu: &Gpu, nodes: usize) -> Result<Vec<Contender>> {
    let mut region = GBufferRegion::new(gpu);
    let step = Step::zeroed(&mut region, CHAIN_ITEMS)?;
    let mut plan = ping_pong(nodes)?.compile_with(&mut region, &(), step, &unoptimised())?;
    let mut plain =
        by_hand(&region, step, include_str!("add_one.wgsl"), nodes, CHAIN_ITEMS as u32 / 256)?;
    plan.run(&mut region)?;
    plain()?;
    ensure!(
        region.read(step.input)?.wait()? == [2 * nodes as u32; CHAIN_ITEMS],
        "a chain's result is wrong"
    );
    Ok(vec![Contender::plan(region, plan), Contender::on(gpu, "wgpu", plain)])
}

/// Dependent nodes in which each item reads its neighbour.
pub(super) fn stencil_chain(gpu: &Gpu, steps: usize) -> Result<Vec<Contender>> {
    #[derive(Clone, Copy, GLayout)]
    struct Stencil {
        input: GBuffer<f32>,
        output: GBuffer<f32>,
    }
    let body = "output[i] = input[(i + 1u) % 4096u] + 1.0;";
    let step = GProgram::<(), Stencil>::each("step", |l| l.input, body)?;
    let swapping = step.map(|l| Stencil { input: l.output, output: l.input });

    // After some steps, each item has the index that many places on, plus one for each step.
    let after = |steps: usize| {
        Vec::from_iter((0..CHAIN_ITEMS).map(|i| ((i + steps) % CHAIN_ITEMS + steps) as f32))
    };
    let mut region = GBufferRegion::new(gpu);
    let stencil = Stencil { input: region.upload(&after(0))?, output: region.buffer(CHAIN_ITEMS)? };
    let mut plan = swapping.repeat(move |_| steps as u32).compile(&mut region, &(), stencil)?;
    plan.run(&mut region)?;
    ensure!(region.read(stencil.input)?.wait()? == after(steps), "the stencil's result is wrong");
    Ok(vec![Contender::plan(region, plan)])
}

/// Dependent nodes of 256 workgroups under a gate that the GPU has closed, beside as many direct
/// dispatches of a shader that does nothing.
pub(super) fn skipped_nodes(gpu: &Gpu, nodes: usize) -> Result<Vec<Contender>> {
    let mut region = GBufferRegion::new(gpu);
    let (step, flag) = (Step::zeroed(&mut region, 256 * 256)?, region.buffer::<u32>(1)?);
    let gated = ping_pong(nodes)?.when(move |_| flag);
    let mut plan = gated.compile_with(&mut region, &(), step, &unoptimised())?;
    plan.run(&mut region)?;
    ensure!(region.read(step.output)?.wait()?.iter().all(|&word| word == 0), "a skipped node ran");
    let empty = by_hand(&region, step, include_str!("empty.wgsl"), nodes, 256)?;
    Ok(vec![Contender::plan(region, plan), Contender::on(gpu, "wgpu", empty)])
}

fn by_hand(
    region: &GBufferRegion,
    step: Step,
    source: &str,
    nodes: usize,
    workgroups: u32,
) -> Result<impl FnMut() -> Result<()> + use<>> {
    let gpu = region.gpu().clone();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu
            .device()
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffers = [region.raw(step.input)?, region.raw(step.output)?];
    let groups = [0, 1].map(|first| {
        let entry = |binding: u32| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(buffers[first ^ binding as usize].clone()),
        };
        let layout = &pipeline.get_bind_group_layout(0);
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &[0, 1].map(entry),
        })
    });
    Ok(move || {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for group in groups.iter().cycle().take(nodes) {
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
        drop(pass);
        gpu.queue().submit([encoder.finish()]);
        Ok(())
    })
}

/// Compiling a chain with a transient for each node, once its pipeline exists, with the optimiser and
/// without it.
pub(super) fn compile(gpu: &Gpu, nodes: usize) -> Result<Vec<Contender>> {
    let add_one = add_one()?;
    let link = GExecution::<(), GBuffer<u32>>::build(move |graph, _, input| {
        let output = graph.transient(input)?;
        Ok(graph.add(&add_one, Step { input, output })?.output)
    });
    let chain = (0..nodes).fold(GExecution::new(), |chain, _| chain.then(&link));
    ensure!(
        chain.apply(gpu, &[0; CHAIN_ITEMS])? == [nodes as u32; CHAIN_ITEMS],
        "the chain's result is wrong"
    );
    let contender = |who: &str, options: CompileOptions| {
        let (chain, mut region) = (chain.clone(), GBufferRegion::new(gpu));
        let input = region.buffer(CHAIN_ITEMS)?;
        let compile =
            move || Ok(chain.compile_with(&mut region, &(), input, &options).map(drop)?);
        Ok(Contender::on(gpu, who, compile).singly())
    };
    [contender("gexec", CompileOptions::default()), contender("gexec_unoptimised", unoptimised())]
        .into_iter()
        .collect()
}

/// Sorting 10,000 keys whose number only the GPU knows, in a buffer of `capacity`.
pub(super) fn sort_live(gpu: &Gpu, capacity: usize) -> Result<Vec<Contender>> {
    let (keys, mut region) = (random(1, 10_000, u32::MAX), GBufferRegion::new(gpu));
    let input = region.counted(capacity)?;
    region.write(input, &keys)?;
    let mut plan = sort::keys::<u32>().compile(&mut region, &(), input)?;
    plan.run(&mut region)?;
    ensure!(
        region.read_range(plan.output(), ..keys.len())?.wait()? == sorted_by(&keys, |key| key),
        "the sort is wrong"
    );
    Ok(vec![Contender::plan(region, plan)])
}
