//! The stock programs and the fluid solver are clean in checked mode, and can be looked into.

use gexec::prelude::*;
use gexec::{Result, queue};
use gexec_fluid::{Emitter, Fluid, Grid, Pressure, Settings};
use gexec_tests::*;

use crate::{Step, step};

#[test]
fn a_stock_pipeline_is_clean() {
    let pipeline = compact::<u32>("x % 3u != 0u").then(sort::keys()).then(scan::inclusive());
    let pipeline = pipeline.zip(reduce::max()).zip(histogram::by_index(100));
    let items: Vec<_> = random_words(1, 30_000).iter().map(|word| word % 100).collect();
    let mut kept: Vec<_> = items.iter().copied().filter(|item| item % 3 != 0).collect();
    kept.sort_unstable();
    let sums = kept.iter().scan(0, |sum, item| {
        *sum += item;
        Some(*sum)
    });
    let sums: Vec<_> = sums.collect();
    let bins = (0..100).map(|bin| items.iter().filter(|&&item| item == bin).count() as u32);
    let bins: Vec<_> = bins.collect();
    on_both_paths(|region| {
        let input = counted(region, &items, 5000)?;
        let mut plan = pipeline.compile(region, &(), input)?;
        plan.set_checked(region, true)?;
        plan.run(region)?.wait()?;
        let ((scanned, largest), counts) = plan.output();
        assert_same(&read(region, scanned)?, &sums, "sums");
        assert_eq!((read(region, largest)?, read(region, counts)?), (vec![99], bins.clone()));
        Ok(())
    });
}

/// Only `each` programs have index checks, and the pipeline above has none.
#[test]
fn the_indices_of_stock_each_programs_are_checked() {
    let pointer = step("pointer", "let all = &input; output[i] = (*all)[i];");
    let pipeline = GExecution::<(), Step>::build(move |graph, _, Step { input, output }| {
        let order = graph.add(sort::argsort(), input)?;
        let sorted = graph.add(gather(), (input, order))?;
        let input = graph.add(scatter(input), (sorted, order))?;
        Ok(graph.add(&pointer, Step { input, output })?.output)
    });
    on_both_paths(|region| {
        let layout = Step { input: region.upload(&[30, 10, 20])?, output: region.buffer(3)? };
        let mut plan = pipeline.compile(region, &(), layout)?;
        plan.set_checked(region, true)?;
        plan.run(region)?.wait()?;
        assert_eq!(read(region, plan.output())?, [30, 10, 20]);
        // The node that cannot be checked shows that the list is in use. No stock node is on it.
        assert_eq!(plan.unchecked(), ["pointer.input"]);
        Ok(())
    });
}

#[test]
fn a_queue_that_wraps_round_is_clean() {
    on_both_paths(|region| {
        let (items, queue) = (region.upload(&[5_u32, 6])?, GQueue::new(region, 3)?);
        let relay = queue::extend().then(queue::drain());
        let mut plan = relay.compile(region, &(), (items, queue))?;
        plan.set_checked(region, true)?;
        for _ in 0..3 {
            plan.run(region)?.wait()?;
            assert_eq!(read(region, plan.output())?, [5, 6]);
        }
        Ok(())
    });
}

#[test]
fn a_fluid_step_is_clean_and_folds_to_a_few_stages() -> Result<()> {
    let chimney = Emitter::new([0.5, 0.2, 0.5], 0.2).density(4.0).heat(8.0);
    let settings = Settings::new(0.05).buoyancy([0.0, 1.0, 0.0]).confinement(1.0).viscosity(0.001);
    let (grid, settings) = (Grid::new([9, 8, 7], 0.125), settings.emitter(chimney));
    let region = &mut GBufferRegion::new(fast());
    let mut speeds = Vec::new();
    for is_checked in [false, true] {
        let fluid = Fluid::new(region, &grid, &settings)?;
        let mut plan = gexec_fluid::step(Pressure::jacobi(80)).compile(region, &(), fluid)?;
        plan.set_checked(region, is_checked)?;
        (0..3).try_for_each(|_| plan.run(region)?.wait().map(drop))?;
        speeds.push(read(region, fluid.velocity_y)?);
        let stages = plan.explain().with_depth(0).to_dot().matches("\n  n").count();
        let is_folded =
            plan.stats().dispatches + plan.stats().merged > 100 && (1..40).contains(&stages);
        assert!(is_checked || is_folded, "{stages} lines");
    }
    assert!(speeds[0].iter().any(|&speed| speed > 0.01));
    assert!(
        speeds[0].iter().zip(&speeds[1]).all(|(plain, checked)| (plain - checked).abs() < 1e-4)
    );
    Ok(())
}
