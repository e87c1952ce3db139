//! Waiting for, polling and awaiting results.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::common::*;

#[test]
fn a_read_can_block_poll_or_be_awaited() -> Result<()> {
    let region = &mut new_region();
    let data = region.upload(&[1, 2])?;
    let mut plan = increment().compile(region, &(), data)?;
    let (blocking, run) = (region.read(data)?, plan.run(region)?);
    let mut polled = region.read(data)?;
    plan.run(region)?;
    let awaited = region.read(data)?;
    let polled_items = loop {
        match polled.try_take()? {
            Some(items) => break items,
            None => std::thread::yield_now(),
        }
    };
    assert_eq!([blocking.wait()?, polled_items, awaited.block_on()?], [[1, 2], [2, 3], [3, 4]]);
    assert!(run.block_on()?.finished());
    assert_error(polled.try_take(), &["taken before"]);
    Ok(())
}

#[test]
fn a_recorded_read_arrives_only_after_its_submission() -> Result<()> {
    let region = &mut new_region();
    let (data, mut encoder) = (region.upload(&[7])?, encoder(region));
    let mut items = region.encode_read(&mut encoder, data)?;
    assert_eq!(items.try_take()?, None);
    assert_error(region.encode_read(&mut encoder, data)?.wait(), &["not submitted"]);
    let awaiting = std::thread::spawn(move || items.block_on());
    submit(region, encoder);
    assert_eq!(awaiting.join().unwrap()?, [7]);
    Ok(())
}

#[test]
fn ranges_are_read_and_written_within_the_capacity() -> Result<()> {
    let region = &mut new_region();
    let data = region.upload(&[1, 2, 3, 4])?;
    region.set_len(data, 1)?;
    region.write_at(data, 2, &[30])?;
    assert_eq!(region.read_range(data, 1..=2)?.wait()?, [2, 30]);
    assert_eq!(region.read_range(data, 4..)?.wait()?, []);
    assert_eq!((region.read_len(data)?.wait()?, read(region, data)?), (1, vec![1]));
    assert_error(region.read_range(data, 2..5), &["2..5", "capacity of 4"]);
    assert_error(region.write_at(data, usize::MAX, &[1]), &["capacity of 4"]);
    Ok(())
}

#[test]
fn data_larger_than_a_staging_buffer_makes_the_round_trip() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    // Items of 12 bytes straddle the pieces of 4 and 32 MiB.
    let block: Vec<[u32; 3]> = bytemuck::pod_collect_to_vec(&random_words(1, 3 * 3001));
    let items = block.repeat(1000);
    let data = region.upload(&items)?;
    assert!(read(region, data)? == items);
    Ok(())
}

#[test]
fn a_length_and_a_range_are_read_at_their_place_in_an_encoder() -> Result<()> {
    let region = &mut new_region();
    let data = counted(region, &[0, 1, 2], 5)?;
    let mut plan = increment().then(compact("x > 1u")).compile(region, &(), data)?;
    let mut encoder = region.gpu().device().create_command_encoder(&Default::default());
    let mut reads = Vec::new();
    for _ in 0..2 {
        plan.encode(region, &mut encoder)?;
        let len = region.encode_read_len(&mut encoder, plan.output())?;
        reads.push((len, region.encode_read_range(&mut encoder, plan.output(), 1..2)?));
    }
    region.gpu().queue().submit([encoder.finish()]);
    for ((len, second), expected) in reads.into_iter().zip([2, 3]) {
        assert_eq!((len.wait()?, second.wait()?), (expected, vec![3]));
    }
    Ok(())
}
