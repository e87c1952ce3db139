use gexec::expand::Origin;
use gexec::prelude::*;

use crate::support::*;

fn origins(counts: &[u32]) -> Vec<Origin> {
    let outputs = |(item, &count)| (0..count).map(move |rank| Origin { item, rank });
    (0..).zip(counts).flat_map(outputs).collect()
}

#[test]
fn uneven_counts_give_their_outputs_in_order() {
    // Some counts are zero for thousands of items on end.
    let mut counts = Vec::from_iter(random_heads(1, LARGE).iter().map(|head| head % 7));
    (counts[2], counts[9000], counts[LARGE - 1]) = (2048, 30_000, 5000);
    also_with_stalls(|region| {
        let (input, twin) = (counted(region, &counts, 9)?, |len| origins(&counts[..len]));
        check_cut(region, &expand(200_000), (input, input), SOME_LENGTHS, twin)
    });
}

#[test]
fn too_many_outputs_overflow_and_grow() {
    let counts = [3, 0, 5000, 1];
    on_both_paths(|region| {
        let input = region.upload(&counts)?;
        let (mut plan, report) = run(region, expand(0), input)?;
        assert_eq!(report.overflows()[0].needed, 5004);
        assert_error(read(region, plan.output()), &["5004"]);
        assert!(plan.grow(region, &report)?);
        plan.run(region)?;
        assert_same(&read(region, plan.output())?, &origins(&counts), "grown");

        let given = region.counted(2500)?;
        let (mut plan, report) = run(region, expand_into(), (input, given))?;
        assert_same(&region.read_truncated(given)?.wait()?, &origins(&counts)[..2500], "truncated");
        plan.grow(region, &report)?;
        plan.run(region)?;
        assert_same(&read(region, given)?, &origins(&counts), "given");
        Ok(())
    });
}

#[test]
fn a_sum_of_counts_never_wraps() {
    // Each of these sums is 2³² + 5.
    let many = [&[5][..], &[1 << 16; 1 << 16]].concat();
    on_both_paths(|region| {
        for counts in [&[5, u32::MAX, 1][..], &many] {
            let input = counted(region, counts, 9)?;
            let (mut plan, report) = run(region, expand(10), input)?;
            assert_eq!(report.overflows()[0].needed, u32::MAX as usize);
            assert_eq!(region.read_truncated(plan.output())?.wait()?, origins(&[5, 5]));
            assert_error(plan.grow(region, &report), &["expand"]);

            region.write(input, &[1, 2])?;
            plan.run(region)?.wait()?;
            assert_eq!(read(region, plan.output())?, origins(&[1, 2]));
        }
        Ok(())
    });
}
