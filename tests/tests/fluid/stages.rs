//! Each stage alone, against its twin.

use gexec::prelude::*;
use gexec_fluid::{Emitter, Fluid, Pressure, Settings, stages};
use gexec_tests::*;

use crate::scene::*;

const TIME_STEP: f32 = 0.13;

fn compare(stage: GExecution<(), Fluid>, settings: Settings, twin: impl Fn(&Scene) -> Scene) {
    compare_on(assorted().iter().map(Scene::bounded).collect(), stage, settings, twin);
}

fn compare_on(
    scenes: Vec<Scene>,
    stage: GExecution<(), Fluid>,
    settings: Settings,
    twin: impl Fn(&Scene) -> Scene,
) {
    for scene in scenes {
        let expected = twin(&scene);
        on_both_paths(|region| {
            scene.after(region, &settings, &stage)?.assert_near(&expected, 1e-4);
            Ok(())
        });
    }
}

#[test]
fn boundaries() {
    compare_on(assorted(), stages::boundaries(), Settings::new(TIME_STEP), Scene::bounded);
}

#[test]
fn advection() {
    let settings = Settings::new(TIME_STEP);
    compare_on(assorted(), stages::advect(), settings, |scene| scene.advected(TIME_STEP));
}

#[test]
fn sources() {
    let (first, second) = ([0.3, 0.2, 0.25], [0.45, 0.4, 0.3]);
    let settings = Settings::new(TIME_STEP)
        .fading(0.5)
        .cooling(2.0)
        .emitter(
            Emitter::new(first, 0.3).density(2.0).dye([1.0, 0.5, 0.0]).velocity([1.0, 2.0, 3.0]),
        )
        .emitter(Emitter::new(second, 0.25).heat(-4.0));
    compare(stages::sources(), settings, |scene| {
        let faded = scene.with(SMOKE..=TEMPERATURE, |field, cell| {
            scene.get(field, cell)
                * (-TIME_STEP * if field == TEMPERATURE { 2.0 } else { 0.5 }).exp()
        });
        let blown = faded.emitted(TIME_STEP, first, 0.3, [1.0, 2.0, 3.0, 2.0, 1.0, 0.0, 2.0, 0.0]);
        let cooled = blown.emitted(TIME_STEP, second, 0.25, [-4.0; 8]);
        blown.with([TEMPERATURE], |field, cell| cooled.get(field, cell))
    });
}

#[test]
fn forces() {
    let vectors @ [uniform, buoyancy, weight, wind] =
        [[0.1, 0.2, 0.3], [0.5, 2.0, -1.0], [-0.3, -1.5, 0.7], [3.0, -1.0, 2.0]];
    let settings = Settings::new(TIME_STEP).acceleration(uniform).buoyancy(buoyancy).weight(weight);
    compare(stages::forces(), settings.wind(wind, 0.8), |scene| {
        scene.forced(TIME_STEP, vectors, 0.8)
    });
}

#[test]
fn vorticity_confinement() {
    for strength in [0.0, 3.0] {
        let settings = Settings::new(TIME_STEP).confinement(strength);
        compare(stages::confine_vorticity(), settings, |scene| scene.confined(TIME_STEP, strength));
    }
}

#[test]
fn diffusion() {
    for (number, passes) in [(0.0, 0), (0.3, 2), (2.5, 6)] {
        let settings = Settings::new(TIME_STEP).viscosity(number * 0.01 / TIME_STEP);
        compare(stages::diffuse(), settings, |scene| scene.diffused(number, passes));
    }
}

#[test]
fn jacobi_projection() {
    for sweeps in [1, 6, 7] {
        let stage = stages::project(Pressure::jacobi(sweeps));
        compare_on(assorted(), stage, Settings::new(TIME_STEP), |scene| {
            scene.projected(TIME_STEP, |level, guess, excess| level.jacobi(guess, excess, sweeps))
        });
    }
}

#[test]
fn multigrid_projection() {
    for cycles in [1, 3] {
        let mut scenes = assorted();
        scenes.push(Scene::new([21, 35, 18], 0.1, scenes[2].sides).random(9));
        let stage = stages::project(Pressure::multigrid(0.0, cycles));
        compare_on(scenes, stage, Settings::new(TIME_STEP), |scene| {
            scene
                .projected(TIME_STEP, |level, guess, excess| level.multigrid(guess, excess, cycles))
                .levelled()
        });
    }
}

#[test]
fn divergence_and_top_speed() {
    for scene in assorted() {
        on_both_paths(|region| {
            let fluid = scene.upload(region, &Settings::new(TIME_STEP))?;
            region.write(fluid.top_speed, &[99.0])?;
            let found = output(region, stages::watch().then(stages::divergence()), fluid)?;
            let errors = found.iter().zip(scene.divergence()).map(|(found, twin)| found - twin);
            assert!(largest(&errors.collect::<Vec<_>>()) < 1e-4, "{:?}", scene.size);
            assert_eq!(read(region, fluid.top_speed)?, [largest(&scene.fields[..3].concat())]);
            Ok(())
        });
    }
}
