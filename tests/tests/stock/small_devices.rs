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
