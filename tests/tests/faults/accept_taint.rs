//! `accept_taint` lets an application go on with truncated data.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn accepted_items_and_their_counter_can_be_read_and_used() -> Result<()> {
    let region = &mut new_region();
    let (found, counter) = (region.buffer(4)?, region.buffer(1)?);
    region.set_counter(found, counter, 0)?;
    run(region, push_ones(10), found)?;
    assert_tainted(read(region, counter));
    region.accept_taint(&found)?;
    assert_eq!(read(region, found)?, [1; 4]);
    assert_eq!(read(region, counter)?, [4]);
    assert_eq!(output(region, reduce::sum(), found)?, [4]);
    Ok(())
}

#[test]
fn only_the_buffers_of_the_layout_are_accepted() -> Result<()> {
    let region = &mut new_region();
    let totals = [region.buffer(1)?, region.buffer(1)?, region.buffer(1)?];
    for total in totals {
        run(region, truncated_sum(), total)?;
    }
    region.accept_taint(&(totals[0], totals[2]))?;
    assert_eq!([read(region, totals[0])?, read(region, totals[2])?], [[4], [4]]);
    assert_tainted(read(region, totals[1]));
    Ok(())
}

#[test]
fn items_past_the_length_are_accepted_too() -> Result<()> {
    let region = &mut new_region();
    let (found, copy) = (region.counted(4)?, region.buffer(4)?);
    run(
        region,
        push_ones(10)
            .then(GExecution::<(), Words>::build(move |graph, _, found| graph.copy(found, copy))),
        found,
    )?;
    region.set_len(copy, 1)?;
    region.accept_taint(&copy)?;
    region.set_len(copy, 4)?;
    assert_eq!(read(region, copy)?, [1; 4]);
    Ok(())
}

#[test]
fn accepting_covers_the_work_submitted_before_it_and_no_other() -> Result<()> {
    let region = &mut new_region();
    let total = region.buffer(1)?;
    let mut plan = truncated_sum().compile(region, &(), total)?;
    plan.run(region)?;
    let earlier_read = region.read(total)?;
    let mut open = encoder(region);
    plan.encode(region, &mut open)?;
    region.accept_taint(&total)?;
    assert_tainted(earlier_read.wait());
    assert_eq!(read(region, total)?, [4]);
    submit(region, open);
    assert_tainted(read(region, total));
    Ok(())
}

#[test]
fn a_tainted_texture_can_be_accepted() -> Result<()> {
    let region = &mut new_region();
    let (total, image) = (region.buffer(1)?, region.texture([2, 1])?);
    let body = "textureStore(_1, xy, vec4(_0[0]));";
    let paint = GProgram::<(), (Words, Image)>::each("paint", |l| l.1, body)?;
    run(region, truncated_sum(), total)?;
    run(region, paint, (total, image))?;
    assert_tainted(region.read_texture(image)?.wait());
    region.accept_taint(&image)?;
    assert_eq!(region.read_texture(image)?.wait()?, [4, 4]);
    Ok(())
}

#[test]
fn accept_taint_goes_on_after_shrink_to() -> Result<()> {
    let region = &mut new_region();
    let items = counted(region, &[1_u32; 8], 0)?;
    region.shrink_to(items, 4)?;
    region.accept_taint(&items)?;
    assert_eq!(read(region, items)?, [1; 4]);
    assert_eq!(output(region, reduce::sum(), items)?, [4]);
    Ok(())
}
