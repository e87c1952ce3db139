//! What only small devices do. `GEXEC_TEST_DEVICE=small` puts the other tests through one too.

use gexec::prelude::*;
use gexec::{Result, wgpu};
use gexec_tests::*;

use crate::support::*;

#[test]
fn a_pipeline_runs_on_either_kind_of_small_device() -> Result<()> {
    let data = random::<u32>(1, LARGE);
    let mut kept = Vec::from_iter(data.iter().copied().filter(|x| x % 3 == 0).zip(0_u32..));
    kept.sort_unstable();
    let order = Vec::from_iter(kept.into_iter().map(|(_, index)| index));
    let pipeline = compact::<u32>("x % 3u == 0u").then(sort::argsort()).then(scan::inclusive());
    for limits in [wgpu::Limits::downlevel_defaults(), compatibility(wgpu::Limits::default())] {
        let found = pipeline.apply(&with_limits(limits), &data)?;
        assert_same(&found, &running(&order, 0, u32::wrapping_add), "ranks");
    }
    Ok(())
}

#[test]
fn each_covers_its_grid_with_workgroups_of_half_the_size() -> Result<()> {
    let region = &mut GBufferRegion::new(small());
    let builder = || GProgram::<(), GBuffer<u32>>::builder("number");
    let builders = [
        builder().over(|_, data| *data),
        builder().over(|_, _| [77, 45]),
        builder().over(|_, _| [35, 9, 11]),
        builder().over(|_, _| [77, 45]).workgroup_size([15, 17, 1]),
    ];
    for builder in builders {
        let data = counted(region, &[1; 77 * 45], 9)?;
        let found = output(region, builder.each("data[i] += i;")?, data)?;
        assert_same(&found, &Vec::from_iter(1..=77 * 45), "each");
    }
    let too_large =
        builder().over(|_, data| *data).workgroup_size([512, 1, 1]).each("data[i]++;")?;
    assert_error(too_large.apply(small(), &[1]), &["512", "128"]);
    Ok(())
}

#[test]
fn an_output_can_share_its_counter_with_the_input() {
    let data = Vec::from_iter(0..LARGE as u32);
    for gpu in [baseline(), small()] {
        let region = &mut GBufferRegion::new(gpu);
        let (input, kept) = (region.upload(&data).unwrap(), region.buffer(LARGE).unwrap());
        let counter = region.upload(&[LARGE as u32]).unwrap();
        region.set_counter(input, counter, 0).unwrap();
        region.set_counter(kept, counter, 0).unwrap();
        region.write(counter, &[LARGE as u32]).unwrap();
        let found = output(region, compact_into("x % 2u == 1u"), (input, kept)).unwrap();
        assert_same(&found, &Vec::from_iter((1..LARGE as u32).step_by(2)), "odd numbers");
    }
}

#[test]
fn outputs_that_share_memory_are_refused_as_on_any_device() -> Result<()> {
    for gpu in [baseline(), small()] {
        let region = &mut GBufferRegion::new(gpu);
        let (keys, values) = (region.upload(&[1_u32, 1, 2, 2])?, counted(region, &[10_u32; 4], 0)?);
        let other = region.counted(4)?;
        for outputs in [(values, other), (other, other)] {
            let by_key = segmented::sum().reduce_by_key_into();
            assert_error(run(region, by_key, ((keys, values), outputs)), &["the same resource"]);
        }
        let sorted = run(region, sort::pairs_into(), ((keys, values), (other, other)));
        assert_error(sorted, &["the same resource"]);
    }
    Ok(())
}

#[test]
fn a_split_without_room_overflows_and_grows() -> Result<()> {
    let region = &mut GBufferRegion::new(small());
    let (input, parts) = (region.upload(&[4_u32, 40, 9])?, (region.buffer(3)?, region.counted(0)?));
    let (mut plan, report) = run(region, partition_into("x >= 10u"), (input, parts))?;
    assert!(plan.grow(region, &report)?);
    plan.run(region)?;
    assert_eq!((read(region, parts.0)?, read(region, parts.1)?), (vec![40, 4, 9], vec![1]));
    Ok(())
}

#[test]
fn a_length_that_is_set_apart_reports_overflow_and_grows() -> Result<()> {
    let region = &mut GBufferRegion::new(small());
    let data = Vec::from_iter((0..LARGE as u32).map(|at| at / 2));
    let (input, unique) = (region.upload(&data)?, region.counted(10)?);
    let (firsts, lengths) = (region.counted(10)?, region.counted(10)?);
    let both = runs::unique_into()
        .contramap(move |&input| (input, unique))
        .zip(runs::encode_into().contramap(move |&input| (input, (firsts, lengths))));
    let (mut plan, report) = run(region, both, input)?;
    let runs = LARGE.div_ceil(2);
    assert_eq!(Vec::from_iter(report.overflows().iter().map(|each| each.needed)), [runs; 3]);
    for output in [unique, firsts, lengths] {
        assert_error(read(region, output), &["overflowed"]);
    }
    assert_eq!(region.read_truncated(lengths)?.wait()?, [2; 10]);

    assert!(plan.grow(region, &report)?);
    plan.run(region)?;
    assert_same(&read(region, unique)?, &Vec::from_iter(0..runs as u32), "unique");
    assert_same(&read(region, firsts)?, &read(region, unique)?, "firsts");
    assert_eq!(read(region, lengths)?.iter().sum::<u32>(), LARGE as u32);
    Ok(())
}
