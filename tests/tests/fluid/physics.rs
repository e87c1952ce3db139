//! Whole steps against exact and published solutions.

use std::f32::consts::TAU;

use gexec::prelude::*;
use gexec_fluid::Boundary::*;
use gexec_fluid::{Emitter, Fluid, Pressure, Settings, stages, step};
use gexec_tests::*;

use crate::scene::*;

const PERIODIC: [[gexec_fluid::Boundary; 2]; 3] = [[Periodic; 2]; 3];

fn simulate(scene: &Scene, settings: &Settings, step: GExecution<(), Fluid>, steps: u32) -> Scene {
    let region = &mut GBufferRegion::new(fast());
    let fluid = scene.upload(region, settings).unwrap();
    let mut plan = step.compile(region, &(), fluid).unwrap();
    for _ in 0..steps {
        plan.run(region).unwrap().wait().unwrap();
    }
    scene.download(region, fluid).unwrap()
}

#[test]
fn a_drifting_taylor_green_vortex_decays_as_it_should_in_each_plane() {
    const VISCOSITY: f32 = 0.1;
    const DRIFT: [f32; 2] = [0.5, -0.3];
    for [a, b, across] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        let size = [0, 1, 2].map(|axis| if axis == across { 2 } else { 32 });
        let empty = Scene::new(size, TAU / 32.0, PERIODIC);
        let exact = |time: f32| {
            empty.with([a, b], |axis, cell| {
                let place = empty.place(axis, cell);
                let (x, y) = (place[a] - DRIFT[0] * time, place[b] - DRIFT[1] * time);
                let decay = (-2.0 * VISCOSITY * time).exp();
                match axis == a {
                    true => DRIFT[0] + x.cos() * y.sin() * decay,
                    false => DRIFT[1] - x.sin() * y.cos() * decay,
                }
            })
        };
        let energy = |scene: &Scene| {
            let swirl = |axis: usize, drift: f32| {
                scene.fields[axis].iter().map(move |v| (v - drift).powi(2)).sum::<f32>()
            };
            swirl(a, DRIFT[0]) + swirl(b, DRIFT[1])
        };
        let settings = Settings::new(0.01).viscosity(VISCOSITY);
        let end = simulate(&exact(0.0), &settings, step(Pressure::multigrid(1e-3, 2)), 100);
        let kept = energy(&end) / energy(&exact(0.0));
        println!("plane {a}{b} keeps {kept}");
        assert!((kept / 0.67032 - 1.0).abs() < 0.01, "plane {a}{b} keeps {kept}");
        end.with([PRESSURE], |_, _| 0.0).assert_near(&exact(1.0), 0.015);
    }
}

#[test]
fn advection_is_of_second_order() {
    let error = |side: i32| {
        let empty = Scene::new([side, side, 1], 1.0 / side as f32, PERIODIC);
        let wave = |shift: f32| {
            empty.with([0, 1, TEMPERATURE], |field, cell| {
                let [x, y, _] = empty.place(field, cell);
                [1.0, 0.5].get(field).copied().unwrap_or((TAU * (x + y - 1.5 * shift)).sin())
            })
        };
        let settings = Settings::new(0.5 / side as f32);
        let end = simulate(&wave(0.0), &settings, stages::advect(), side as u32 / 2);
        let exact = wave(0.25);
        let errors =
            cells(end.size).map(|cell| end.get(TEMPERATURE, cell) - exact.get(TEMPERATURE, cell));
        errors.map(f32::abs).sum::<f32>() / (side * side) as f32
    };
    let (coarse, fine) = (error(24), error(48));
    assert!(fine < coarse / 3.4, "the error falls from {coarse} to {fine}");
}

#[test]
fn the_cavity_at_re_100_matches_ghia_ghia_and_shin() {
    let sides = [[NoSlip; 2], [NoSlip, MovingWall([1.0, 0.0, 0.0])], [NoSlip; 2]];
    let scene = Scene::new([24, 24, 1], 1.0 / 24.0, sides);
    let settings = Settings::new(0.03).viscosity(0.01);
    let end = simulate(&scene, &settings, step(Pressure::multigrid(0.0, 1)), 330);
    // J. Comput. Phys. 48 (1982): u along x = 0.5, and v along y = 0.5.
    let u = [
        (0.1016, -0.06434),
        (0.2813, -0.15662),
        (0.4531, -0.2109),
        (0.8516, 0.23151),
        (0.9531, 0.68717),
    ];
    let v = [
        (0.0938, 0.12317),
        (0.2344, 0.17527),
        (0.5, 0.05454),
        (0.8047, -0.24533),
        (0.9453, -0.10313),
    ];
    for (axis, points) in [u, v].into_iter().enumerate() {
        for (place, expected) in points {
            let along: f32 = place * 24.0 - 0.5;
            let at = |n| end.get(axis, if axis == 0 { [12, n, 0] } else { [n, 12, 0] });
            let (low, high) = (at(along as i32), at(along as i32 + 1));
            let found = low + along.fract() * (high - low);
            assert!(
                (found - expected).abs() < 0.02,
                "axis {axis} at {place}: {found}, not {expected}"
            );
        }
    }
}

#[test]
fn a_thick_fluid_between_a_wall_and_an_obstacle_flows_in_a_parabola() {
    let scene = Scene::new([4, 20, 1], 1.0 / 16.0, [[Periodic; 2], [NoSlip; 2], [NoSlip; 2]])
        .solid_where(|[_, y, _]| y >= 16);
    // Far past the explicit limit, by a factor of 200.
    let settings = Settings::new(0.2).viscosity(1.0);
    let parabola = scene.with([0], |_, cell| {
        let y = scene.place(0, cell)[1].min(1.0);
        4.0 * y * (1.0 - y)
    });
    let ripples = parabola.with([0], |_, cell| (cell[1] % 2) as f32).bounded();
    assert!(largest(&simulate(&ripples, &settings, stages::diffuse(), 8).fields[0]) < 1e-3);

    let settings = settings.time_step(0.002).acceleration([8.0, 0.0, 0.0]);
    simulate(&scene, &settings, stages::forces().then(stages::diffuse()), 300)
        .assert_near(&parabola, 0.02);
}

#[test]
fn what_flows_in_flows_round_an_obstacle_and_out_and_takes_the_smoke_along() {
    for (sides, speed) in
        [([Inflow([1.0, 0.0, 0.0]), Outflow], 1.0), ([Outflow, Inflow([-1.0, 0.0, 0.0])], -1.0)]
    {
        let scene = Scene::new([24, 12, 1], 1.0 / 12.0, [sides, [FreeSlip; 2], [FreeSlip; 2]])
            .solid_where(|[x, y, _]| (10..14).contains(&x) && (4..7).contains(&y))
            .with([DENSITY], |_, _| 1.0);
        let end = simulate(
            &scene,
            &Settings::new(0.05).viscosity(0.02),
            step(Pressure::multigrid(1e-4, 6)),
            90,
        );
        for x in 1..24 {
            let flux = (0..12).map(|y| end.get(0, [x, y, 0])).sum::<f32>() / 12.0;
            assert!((flux - speed).abs() < 1e-3, "the flux at {x} is {flux}");
        }
        assert_eq!(end.get(0, [12, 5, 0]), 0.0);
        // Only the wake still holds any.
        let upstream = |cell: &Cell| speed * (cell[0] as f32 - 11.5) < -5.0;
        assert!(cells(end.size).filter(upstream).all(|cell| end.get(DENSITY, cell) < 0.01));
    }
}

#[test]
fn hot_smoke_rises_and_few_sweeps_or_long_steps_stay_stable() {
    let scene = Scene::new([16, 24, 1], 1.0 / 16.0, [[NoSlip; 2], [NoSlip, Outflow], [NoSlip; 2]]);
    let chimney = Emitter::new([0.5, 0.2, 0.0], 0.15).density(1.0).heat(4.0);
    for (sweeps, time_step) in [(1, 0.05), (20, 0.5)] {
        let settings = Settings::new(time_step).buoyancy([0.0, 1.0, 0.0]).cooling(0.3);
        let end = simulate(&scene, &settings.emitter(chimney), step(Pressure::jacobi(sweeps)), 150);
        let (above, speed) = (largest(&end.fields[DENSITY][16 * 16..]), largest(&end.fields[1]));
        assert!(above > 0.02 && speed < 5.0, "{sweeps} sweeps: density {above}, speed {speed}");
        assert!(end.fields[DENSITY].iter().all(|&density| density >= 0.0));
    }
}
