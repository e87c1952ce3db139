//! The solver as a part of an application's execution.

use gexec::prelude::*;
use gexec_fluid::{Fluid, Pressure, Settings, stages, step};
use gexec_tests::*;

use crate::scene::*;

#[test]
fn an_applications_program_takes_the_fluid_as_its_layout() {
    let body =
        "temperature[i] += settings.time_step * grid.cell_size * f32(i32(xyz.y) + grid.size.x);";
    let warm = GProgram::<(), Fluid>::each("warm", |fluid| fluid.grid().size(), body).unwrap();
    let scene = Scene::new([5, 4, 3], 0.5, WALLS);
    let stage = step(Pressure::jacobi(2)).then(warm);
    on_both_paths(|region| {
        let expected = scene.with([TEMPERATURE], |_, [_, y, _]| (y + 5) as f32);
        scene.after(region, &Settings::new(2.0), &stage)?.assert_near(&expected, 0.0);
        Ok(())
    });
}

#[test]
fn an_applications_field_moves_as_the_temperature_does() {
    let scene = assorted().remove(0);
    on_both_paths(|region| {
        let fluid = scene.upload(region, &Settings::new(0.1))?;
        let own = region.upload(&scene.fields[TEMPERATURE])?;
        run(region, stages::advect_field(), (fluid, own))?;
        let pairs = Vec::from_iter(scene.fields[TEMPERATURE].iter().map(|&value| [0.0, value]));
        let pairs = region.upload(&pairs)?;
        run(region, stages::advect_field(), (fluid, pairs))?;
        run(region, stages::advect(), fluid)?;
        let mut both = read(region, pairs)?.into_iter().zip(read(region, own)?);
        assert!(both.all(|([zero, value], alone)| zero == 0.0 && (value - alone).abs() < 1e-5));
        assert_eq!(read(region, own)?, read(region, fluid.temperature)?);

        let (short, words) = (region.buffer::<f32>(7)?, region.buffer::<u32>(7)?);
        assert_error(run(region, stages::advect_field(), (fluid, short)), &["798", "7"]);
        assert_error(run(region, stages::advect_field(), (fluid, words)), &["not `u32`"]);
        Ok(())
    });
}

#[test]
fn a_step_is_the_same_with_128_invocations_to_a_workgroup() -> gexec::Result<()> {
    let (scene, settings) = (assorted().remove(0), Settings::new(0.01));
    let after_a_step = |gpu: &Gpu| {
        scene.after(&mut GBufferRegion::new(gpu), &settings, &step(Pressure::multigrid(1e-5, 20)))
    };
    let narrow = with_limits(compatibility(Default::default()));
    after_a_step(&narrow)?.assert_near(&after_a_step(baseline())?, 1e-3);
    Ok(())
}

#[test]
fn a_step_of_129_sweeps_allocates_nothing_while_its_settings_change() {
    let region = &mut GBufferRegion::new(baseline());
    let fluid = assorted()[0].upload(region, &Settings::new(0.01)).unwrap();
    let (mut plan, _) = run(region, step(Pressure::jacobi(129)), fluid).unwrap();
    let (stats, bytes) = (plan.stats(), region.allocated_bytes());
    for turn in [1.0, 2.0, 3.0] {
        let settings = Settings::new(0.01 * turn).viscosity(turn).confinement(turn);
        fluid.set(region, &settings).unwrap();
        plan.run(region).unwrap().wait().unwrap();
    }
    assert_eq!((plan.stats(), region.allocated_bytes()), (stats, bytes));
    assert!(
        stats.dispatches + stats.merged > 129 && stats.scratch_bytes < stats.unshared_bytes,
        "{stats:?}"
    );
    drop(plan);
    region.free(&fluid).unwrap();
    assert_eq!(region.allocated_bytes(), 0);
}
