//! Loops that carry buffers which share a counter.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

/// Two columns with one length.
type Table = (Words, Words);

#[derive(Clone, Copy, GLayout)]
struct Tables {
    old: Table,
    new: Table,
}

fn table(region: &mut GBufferRegion, len: u32, columns: [[u32; 4]; 2]) -> Result<Table> {
    let counter = region.upload(&[len])?;
    let (first, second) = (region.upload(&columns[0])?, region.upload(&columns[1])?);
    region.set_counter(first, counter, 0)?;
    region.set_counter(second, counter, 0)?;
    Ok((first, second))
}

#[test]
fn swapped_buffers_that_share_counters_keep_their_items() -> Result<()> {
    let region = &mut new_region();
    let old = table(region, 3, [[1, 2, 3, 0], [10, 20, 30, 0]])?;
    let new = table(region, 0, [[0; 4]; 2])?;
    let drop_first_row = GProgram::<(), Tables>::each(
        "drop_first_row",
        |tables| tables.old.0,
        "if i == 0u { new_0_set_len(old_0_len() - 1u); }
         if i > 0u { new_0[i - 1u] = old_0[i]; new_1[i - 1u] = old_1[i]; }",
    )?;
    let step = drop_first_row.map(|tables| Tables { old: tables.new, new: tables.old });
    run(region, step.repeat(|_| 1), Tables { old, new })?;
    assert_eq!([read(region, old.0)?, read(region, old.1)?], [[2, 3], [20, 30]]);
    Ok(())
}

#[test]
fn buffers_that_share_a_counter_cannot_come_back_with_two_lengths() -> Result<()> {
    let region = &mut new_region();
    let state = table(region, 3, [[1; 4], [2; 4]])?;
    let uneven = (counted(region, &[7], 3)?, counted(region, &[8, 9], 2)?);
    let replace = GExecution::<(), Table>::build(move |_, _, _| Ok(uneven));
    assert!(run(region, replace.repeat(|_| 1), state).is_err());
    Ok(())
}
