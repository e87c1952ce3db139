//! Settings that make no sense, and steps that blow up.

use gexec::prelude::*;
use gexec_fluid::Boundary::*;
use gexec_fluid::{
    Axis, Emitter, Field, Fluid, Grid, Look, Pressure, Settings, View, stages, step,
};
use gexec_tests::*;

use crate::scene::*;

fn cube() -> Grid {
    Grid::new([4; 3], 0.25)
}

#[test]
fn bad_grids_are_refused() {
    let region = &mut GBufferRegion::new(baseline());
    let cases = [
        (Grid::new([4, 0, 4], 1.0), "at least 1 cell"),
        (Grid::new([256; 3], 1.0), "`max_storage_buffer_binding_size` is 134217728"),
        (Grid::new([u32::MAX; 3], 1.0), "use at most 8388608 cells"),
        (Grid::new([4; 3], 0.0), "cell size"),
        (Grid::new([4; 3], f32::NAN), "NaN"),
        (cube().sides(Axis::Y, Periodic, NoSlip), "along Y: only one is periodic"),
        (cube().sides(Axis::X, MovingWall([1.0, 0.0, 0.0]), NoSlip), "its own plane"),
        (cube().sides(Axis::X, MovingWall([0.0, f32::INFINITY, 0.0]), NoSlip), "finite"),
        (cube().sides(Axis::Z, Inflow([0.0, 0.0, 1.0]), NoSlip), "`Outflow`"),
    ];
    for (grid, part) in cases {
        assert_error(Fluid::new(region, &grid, &Settings::new(0.1)), &[part]);
    }
    assert_eq!(region.allocated_bytes(), 0);
}

#[test]
fn bad_settings_are_refused() {
    let region = &mut GBufferRegion::new(baseline());
    let (good, ball) = (|| Settings::new(0.1), Emitter::new([0.5; 3], 0.2));
    let fluid = Fluid::new(region, &cube(), &good()).unwrap();
    let steps = [0.0, -1.0, f32::NAN, f32::INFINITY].map(|bad| (Settings::new(bad), "time step"));
    let others = [
        (good().viscosity(-1.0), "viscosity"),
        (good().viscosity(1e6), "shorten the time step"),
        (good().confinement(f32::NAN), "confinement"),
        (good().buoyancy([0.0, f32::NAN, 0.0]), "buoyancy"),
        (good().wind([0.0; 3], -1.0), "drag"),
        (good().emitter(Emitter::new([0.5; 3], 0.0)), "radius"),
        (good().emitter(ball.density(-1.0)), "density"),
        ((0..17).fold(good(), |settings, _| settings.emitter(ball)), "there are 17"),
    ];
    for (settings, part) in steps.into_iter().chain(others) {
        assert_error(Fluid::new(region, &cube(), &settings), &[part]);
        assert_error(fluid.set(region, &settings), &[part]);
    }
    for (solver, part) in [
        (Pressure::jacobi(0), "at least 1"),
        (Pressure::jacobi(u32::MAX), "MAX_NODES"),
        (Pressure::multigrid(1e-3, 0), "at least 1"),
        (Pressure::multigrid(f32::NAN, 4), "tolerance"),
    ] {
        assert_error(run(region, stages::project(solver), fluid), &[part]);
    }
    assert_error(fluid.set_obstacles(region, |_| f32::NAN), &["obstacles", "NaN"]);

    let image = region.texture([8, 8]).unwrap();
    for (look, part) in [
        (Look::new().field(Field::Speed, 0.0), "scale"),
        (Look::new().orbit(f32::NAN, 0.0), "orbit"),
        (Look::new().zoom(0.0), "zoom"),
        (Look::new().sun([0.0; 3]), "sun"),
    ] {
        assert_error(View::new(region, fluid, image, &look), &[part]);
    }
}

#[test]
fn a_field_of_the_wrong_length_is_refused() {
    let region = &mut GBufferRegion::new(baseline());
    let mut fluid = Fluid::new(region, &cube(), &Settings::new(0.1)).unwrap();
    fluid.obstacles = region.buffer(63).unwrap();
    assert_error(run(region, step(Pressure::jacobi(1)), fluid), &["obstacles", "64", "63"]);
}

#[test]
fn a_step_that_blows_up_fails_its_run() {
    let calm = Scene::new([6, 5, 4], 0.1, WALLS);
    let faults = [(0, f32::NAN), (1, 1e30), (DENSITY, f32::NAN), (TEMPERATURE, f32::NAN)];
    on_both_paths(|region| {
        for solver in [Pressure::jacobi(3), Pressure::multigrid(1e-3, 2)] {
            for (field, value) in faults {
                let scene =
                    calm.with([field], |_, cell| if cell == [3, 2, 2] { value } else { 0.0 });
                let result = scene.after(region, &Settings::new(0.1), &step(solver));
                println!("{solver:?} with {value} in field {field}");
                assert_error(result, &["blown up"]);
            }
        }
        Ok(())
    });
}
