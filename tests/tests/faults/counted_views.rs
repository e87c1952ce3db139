//! Views whose length is a counter: those from `counted_by`, and casts of counted buffers.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_counter_that_reaches_past_a_transients_length_finds_zeros() -> Result<()> {
    let region = &mut new_region();
    let (like, counter) = (region.upload(&[1_u32; 2])?, region.upload(&[8_u32])?);
    region.reserve(like, 8)?;
    let copy_first = GProgram::<(), (Words, Words)>::each("first", |_| 1, "_0[0] = _1[0];")?;
    let execution = GExecution::<(), (Words, Words)>::build(move |graph, _, (like, counter)| {
        // The next transient can reuse the memory of this one.
        let earlier = graph.transient::<u32>(8)?;
        graph.fill(earlier, 99)?;
        let sum = graph.add(reduce::sum(), earlier)?;
        let short = graph.transient::<u32>(like)?;
        graph.add(&copy_first, (short, sum))?;
        let long = graph.counted_by(short, counter, 0)?;
        graph.map::<u32>(long, "x")
    });
    assert_eq!(output(region, execution, (like, counter))?, [792, 0, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn a_view_made_in_a_gate_leaves_its_counter_within_the_capacity() -> Result<()> {
    let region = &mut new_region();
    let (items, counter, is_on) = (region.buffer(4)?, region.buffer(1)?, region.uniform(1_u32)?);
    let execution = GExecution::<(), (Words, Words)>::build(move |graph, _, (items, counter)| {
        graph.when(is_on, (), |graph, ()| {
            let view = graph.counted_by(items, counter, 0)?;
            graph.add(push_ones(10), view).map(drop)
        })
    });
    run(region, execution, (items, counter))?;
    assert_eq!(region.read_truncated(counter)?.wait()?, [4]);
    Ok(())
}

#[test]
fn a_length_that_is_not_whole_items_of_a_cast_buffer_is_an_error() -> Result<()> {
    let region = &mut new_region();
    let (input, pairs) = (region.upload(&[1_u32, 2, 3])?, region.counted::<[u32; 2]>(4)?);
    let mut plan = scan::inclusive_into().compile(region, &(), (input, pairs.cast::<u32>()))?;
    assert!(plan.run(region).and_then(|run| run.wait()).is_err());

    region.write(input, &[1, 2, 3, 4])?;
    plan.run(region)?.wait()?;
    assert_eq!(read(region, pairs)?, [[1, 3], [6, 10]]);
    Ok(())
}

#[test]
fn a_view_made_in_a_closed_gate_leaves_its_counter_alone() -> Result<()> {
    let region = &mut new_region();
    let (found, words) = (region.counted(2)?, region.upload(&[0_u32, 10])?);
    let execution = GExecution::<(), (Words, Words)>::build(|graph, _, (found, words)| {
        graph.add(push_ones(5), found)?;
        graph.when(words, (), |graph, ()| graph.counted_by(found, words, 1).map(drop))
    });
    run(region, execution, (found, words))?;
    assert_eq!(read(region, words)?, [0, 10]);
    Ok(())
}

#[test]
fn a_counted_transient_in_the_result_keeps_the_taint_that_a_view_gave_it() -> Result<()> {
    let region = &mut new_region();
    let (total, one) = (region.buffer(1)?, region.upload(&[1_u32])?);
    run(region, truncated_sum(), total)?;
    let copy_first = GProgram::<(), (Words, Words)>::each("first", |_| 1, "_0[0] = _1[0];")?;
    let execution = GExecution::<(), (Words, Words)>::build(move |graph, _, (total, one)| {
        let items = graph.transient::<u32>(Size::counted(2))?;
        let view = graph.counted_by(items, one, 0)?;
        graph.add(&copy_first, (view, total))?;
        Ok((items, view))
    });
    let (plan, _) = run(region, execution, (total, one))?;
    assert_tainted(read(region, plan.output().1));
    Ok(())
}
