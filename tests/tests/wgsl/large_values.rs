//! A large array that is indexed by value is copied once, and means what it did.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::{baseline, read, run};

use crate::builder;

const HELPERS: &str = "
    struct Row { scale: u32, cells: array<u32, 40> }
    fn total(skipped: u32, row: Row) -> u32 {
        var sum = 0u;
        for (var k = skipped; k < 40u; k++) { sum += row.cells[k] * row.scale; }
        return sum;
    }
    fn ramp() -> array<u32, 40> {
        var cells: array<u32, 40>;
        for (var k = 0u; k < 40u; k++) { cells[k] = k; }
        return cells;
    }";

/// The item that `body` leaves in place of a 2, and the WGSL that ran.
fn outcome(body: &str) -> Result<(u32, String)> {
    let region = &mut GBufferRegion::new(baseline());
    let data = region.upload(&[2])?;
    let (plan, _) = run(region, &builder().helpers(HELPERS).each(body)?, data)?;
    let wgsl = plan.explain().shaders().map(|(_, wgsl)| wgsl).collect();
    Ok((read(region, data)?[0], wgsl))
}

#[test]
fn parameters_and_lets_become_variables() -> Result<()> {
    let (item, wgsl) = outcome(
        "let cells = ramp();
        let few = array(5u, 6u, 7u);
        data[i] = total(cells[data[i]], Row(10u, cells)) + few[data[i]];",
    )?;
    assert_eq!(item, 10 * (2..40).sum::<u32>() + 7);
    assert!(
        ["var row", "var cells = ramp", "let few"].iter().all(|text| wgsl.contains(text)),
        "{wgsl}"
    );
    Ok(())
}

#[test]
fn a_fused_map_can_index_its_wide_item() -> Result<()> {
    let diagonal = GExecution::build(|graph, _, rows: GBuffer<[u32; 40]>| {
        let cells = graph.map::<u32>(rows, "x[i]")?;
        graph.add(reduce::sum(), cells)
    });
    let row = |first: u32| std::array::from_fn(|at| first + at as u32);
    assert_eq!(diagonal.apply(baseline(), &[row(0), row(100), row(200)])?, [303]);
    Ok(())
}

#[test]
fn a_pointer_of_the_same_name_stays_a_let() -> Result<()> {
    let body = "let cells = ramp(); let cell = cells[data[i] + 1u]; { let cells = &data[i]; *cells = cell; }";
    assert_eq!(outcome(body)?.0, 3);
    Ok(())
}
