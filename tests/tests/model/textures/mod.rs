//! Random frames: transient textures, views of levels and layers, copies, maps of texels and recorded
//! render passes, within gates and loops that carry textures.
//!
//! Each is run several times, in all the ways to submit a run, with resizes and taps in between.

mod lower;
mod oracle;
mod script;

use fastrand::Rng;
use gexec::prelude::*;
use gexec::texel::R32Uint;
use gexec::{Result, TextureShape, wgpu};
use gexec_tests::read;
use lower::{Drawing, Inputs, Layers};
use oracle::{Oracle, Texels, texels_of};
use script::{INPUTS, Script, Shape};

use crate::driver::Setup;

const RUNS: usize = 4;

#[test]
fn random_frames_agree_with_the_oracle() {
    let seeds = gexec_tests::seeds(0..48);
    let (mut rolled, mut culled, mut fused) = (0, 0, 0);
    for seed in seeds.clone() {
        let (setup, rng) = (crate::setup(seed), &mut Rng::with_seed(seed));
        let (levels, layers) = if rng.bool() { (1, 1) } else { (rng.u32(1..3), rng.u32(1..4)) };
        let shape = Shape { width: rng.u32(2..9), levels, layers };
        let script = Script::random(rng, shape);
        // The test harness shows this if the seed fails.
        println!("seed {seed}, {}: {shape:?} {:?}", setup.description, script.ops);
        let stats = play(&setup, rng, shape, &script).unwrap();
        (rolled, culled, fused) =
            (rolled + stats.rolled, culled + stats.culled, fused + stats.fused);
    }
    assert!(seeds.count() < 48 || ![rolled, culled, fused].contains(&0));
}

fn play(setup: &Setup, rng: &mut Rng, shape: Shape, script: &Script) -> Result<gexec::PlanStats> {
    let region = &mut GBufferRegion::new(setup.gpu);
    let textures = [new_texture(region, shape)?, new_texture(region, shape)?];
    let inputs = Inputs { textures, total: region.buffer(2)?, switch: region.uniform(0)? };
    let execution = lower::execution(script.clone(), Drawing::new(setup.gpu));
    let mut plan = execution.compile_with(region, &(), inputs, &setup.options)?;
    let mut oracle =
        Oracle { shape, variables: Vec::new(), total: 0, switch: false, painted: Vec::new() };
    let mut taps = Vec::new();

    for run in 0..RUNS {
        if run == 0 || rng.u32(..4) == 0 {
            oracle.shape.width = if run == 0 { shape.width } else { rng.u32(2..9) };
            oracle.variables =
                Vec::from_iter((0..INPUTS).map(|_| texels_of(oracle.shape, || rng.u32(..50))));
            for (texture, texels) in textures.into_iter().zip(&oracle.variables) {
                replace(region, texture, oracle.shape, texels)?;
            }
        }
        if let Some((node, path)) = rng
            .choice(script.painters.iter().enumerate().collect::<Vec<_>>())
            .filter(|_| rng.u32(..3) == 0)
        {
            taps.push((
                node,
                plan.tap_texture::<R32Uint, 2>(region, &format!("{path}/paint.output"))?,
            ));
        }
        oracle.switch = rng.bool();
        region.set(inputs.switch, oracle.switch.into())?;
        submit_somehow(&mut plan, region, rng)?;
        oracle.run(script);

        assert_eq!(read(region, inputs.total)?[0], oracle.total, "the total of run {run}");
        let variables = (0..INPUTS).chain(script.results.iter().copied());
        for (variable, texture) in variables.zip(textures.into_iter().chain(plan.output())) {
            for (level, expected) in (0..).zip(&oracle.variables[variable]) {
                let found = region.read_texture(texture.level(level))?.wait()?;
                assert_eq!(found, expected.concat(), "level {level} of {variable} in run {run}");
            }
        }
        for &(node, tap) in &taps {
            let found = region.read_texture(tap)?.wait()?;
            let expected = oracle.painted[node].clone().unwrap_or(vec![0; found.len()]);
            assert_eq!(found, expected, "the tap of p{node} in run {run}");
        }
    }
    Ok(plan.stats())
}

fn new_texture(
    region: &mut GBufferRegion,
    Shape { width, levels, layers }: Shape,
) -> Result<Layers> {
    region.texture_with(TextureShape::new([width, 1]).with_levels(levels).with_layers(layers))
}

/// Points `handle` at a new texture with these `texels`.
fn replace(
    region: &mut GBufferRegion,
    handle: Layers,
    shape: Shape,
    texels: &Texels,
) -> Result<()> {
    let new = new_texture(region, shape)?;
    region.reimport_texture(handle, &region.raw_texture(new)?.clone())?;
    (0..)
        .zip(texels)
        .try_for_each(|(level, rows)| region.write_texture(new.level(level), &rows.concat()))
}

/// Submits one run, perhaps after another whose encoder is dropped.
fn submit_somehow(
    plan: &mut GPlan<Vec<Layers>>,
    region: &mut GBufferRegion,
    rng: &mut Rng,
) -> Result<()> {
    let gpu = region.gpu().clone();
    let new_encoder = || gpu.device().create_command_encoder(&Default::default());
    if rng.u32(..4) == 0 {
        plan.encode(region, &mut new_encoder())?;
    }
    match rng.u32(..4) {
        0 => drop(plan.run(region)?.wait()?),
        1 => drop(plan.run_to_end(region)?),
        2 => {
            let mut encoder = new_encoder();
            plan.encode(region, &mut encoder)?;
            gpu.queue().submit([encoder.finish()]);
        }
        _ => {
            let dispatches = rng.usize(2..12);
            let mut run = plan.run_in_slices(region, dispatches)?;
            while run.advance(plan, region, dispatches)?.is_none() {
                gpu.device().poll(wgpu::PollType::wait_indefinitely()).expect("a live device");
            }
        }
    }
    Ok(())
}
