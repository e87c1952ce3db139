//! How well the multigrid solver converges, and when it stops.

use gexec::prelude::*;
use gexec::{LoopReport, Result};
use gexec_fluid::Boundary::*;
use gexec_fluid::{Pressure, Settings, stages};
use gexec_tests::*;

use crate::scene::*;

/// A uniform flow along y, which runs into a ball.
fn ball(size: Cell, sides: [[gexec_fluid::Boundary; 2]; 3]) -> Scene {
    let offset = |cell: Cell, axis: usize| (cell[axis] as f32 + 0.5) / size[axis] as f32 - 0.5;
    Scene::new(size, 0.1, sides)
        .solid_where(|cell| (0..3).map(|axis| offset(cell, axis)).fold(0.0, f32::hypot) < 0.2)
        .with([1], |_, _| 1.0)
}

/// The share of the divergence that is left, as the host measures it.
fn solve(region: &mut GBufferRegion, scene: &Scene, solver: Pressure) -> Result<(f64, LoopReport)> {
    let fluid = scene.upload(region, &Settings::new(0.05))?;
    let (_, report) = run(region, stages::project(solver), fluid)?;
    let left = norm(&scene.download(region, fluid)?.divergence()) / norm(&scene.divergence());
    Ok((left, report.loops()[0].clone()))
}

#[test]
fn with_obstacles_it_cuts_the_divergence_ten_thousandfold() {
    let tunnel = [[FreeSlip; 2], [Inflow([0.0, 2.0, 0.0]), Outflow], [Periodic; 2]];
    // One wall has a small hole, and another seals off a corner.
    let thin_walls = |[x, y, z]: Cell| (y == 13 && (x > 3 || z > 3)) || (x.min(z) == 17 && y < 13);
    let cases = [
        (ball([32; 3], WALLS), 5),
        (ball([23, 41, 17], tunnel), 6),
        (ball([129, 70, 1], WALLS), 7),
        (ball([1, 30, 45], tunnel), 7),
        (Scene::new([21, 20, 19], 0.1, WALLS).random(5), 8),
        (ball([24; 3], WALLS).solid_where(thin_walls), 16),
    ];
    on_both_paths(|region| {
        for (scene, max_cycles) in &cases {
            let (left, cycles) = solve(region, scene, Pressure::multigrid(5e-5, *max_cycles))?;
            assert!(left < 1e-4 && cycles.finished, "{:?}: {left} after {cycles:?}", scene.size);
        }
        Ok(())
    });
}

#[test]
fn it_stops_at_its_tolerance_or_says_that_it_could_not() {
    let scene = ball([20; 3], WALLS);
    on_both_paths(|region| {
        let (left, cycles) = solve(region, &scene, Pressure::multigrid(1e-3, 4))?;
        assert!(left <= 1e-3 && cycles.finished, "{left} after {cycles:?}");
        let (left, fewer) =
            solve(region, &scene, Pressure::multigrid(1e-3, cycles.iterations - 1))?;
        assert!(left > 1e-3 && !fewer.finished, "{left} after {fewer:?}");
        let (left, cycles) = solve(region, &scene, Pressure::multigrid(0.0, 8))?;
        assert!(left < 2e-5 && cycles.finished, "{left} after {cycles:?}");
        assert_eq!(cycles.name, "project/loop");
        Ok(())
    });
}

#[test]
fn tiny_empty_and_solid_grids_stay_finite() {
    let sizes = [[1, 1, 1], [2, 1, 1], [2, 2, 2], [3, 2, 1], [70, 1, 1]];
    let tiny = sizes.map(|size| Scene::new(size, 0.1, WALLS).random(3));
    let still = Scene::new([5; 3], 0.1, WALLS);
    let (settings, stage) = (Settings::new(0.05), stages::project(Pressure::multigrid(0.0, 6)));
    let region = &mut GBufferRegion::new(fast());
    for scene in tiny.into_iter().chain([still.clone().random(1).solid_where(|_| true), still]) {
        let after = scene.after(region, &settings, &stage).unwrap();
        assert!(largest(&after.divergence()) < 1e-3, "{:?}", scene.size);
        assert!(largest(&after.fields[PRESSURE]) < 100.0, "{:?}", scene.size);
    }
}

#[test]
fn a_flow_that_has_almost_died_away_stays_finite() {
    let scene = Scene::new([9, 8, 7], 0.1, WALLS).random(2);
    let (settings, stage) = (Settings::new(0.05), stages::project(Pressure::multigrid(0.0, 4)));
    let region = &mut GBufferRegion::new(fast());
    for scale in [1e-14, 1e-18, 1e-20, 1e-22] {
        let faint = scene.with([0, 1, 2, PRESSURE], |field, cell| scale * scene.get(field, cell));
        let after = faint.after(region, &settings, &stage).unwrap();
        assert!(largest(&after.fields[0]) < 10.0 * scale, "at {scale}");
    }
}

#[test]
fn no_level_of_an_odd_grid_is_indexed_out_of_range() -> Result<()> {
    let region = &mut GBufferRegion::new(fast());
    let fluid = ball([37, 9, 5], WALLS).upload(region, &Settings::new(0.05))?;
    let mut plan = stages::project(Pressure::multigrid(0.0, 2)).compile(region, &(), fluid)?;
    plan.set_checked(region, true)?;
    assert_eq!(plan.run(region)?.wait()?.loops()[0].iterations, 2);
    Ok(())
}
