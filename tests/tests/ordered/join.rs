use std::collections::HashMap;

use gexec::Result;
use gexec::prelude::*;

use crate::support::*;

/// The flags of the left keys, and the left and the right indices of all pairs.
fn twin<K: GStruct>(left: &[K], right: &[K]) -> [Vec<u32>; 3] {
    let mut rows = HashMap::<_, Vec<u32>>::new();
    for (index, key) in (0..).zip(right) {
        rows.entry(bytemuck::bytes_of(key)).or_default().push(index);
    }
    let [mut flags, mut lefts, mut rights] = [(); 3].map(|()| Vec::new());
    for (index, key) in (0..).zip(left) {
        let matches = rows.get(bytemuck::bytes_of(key)).map_or(&[][..], Vec::as_slice);
        flags.push(u32::from(!matches.is_empty()));
        lefts.extend(matches.iter().map(|_| index));
        rights.extend(matches);
    }
    [flags, lefts, rights]
}

fn check_joins<K: Ordered>(
    region: &mut GBufferRegion,
    most: usize,
    is_counted: bool,
) -> Result<()> {
    let room = vec![K::zeroed(); most];
    let input = (placed(region, &room, is_counted)?, placed(region, &room, is_counted)?);
    let mut plan = join::contains().zip(join::indices(100_000)).compile(region, &(), input)?;
    // The lengths of both sides, and how many distinct keys they draw from.
    let cases = [(most, most, most), (most, 257, 600), (300, 300, 12), (50, most, 1)];
    let tiny = [(most, 1, 9), (1, 2, 1), (9, 0, 1), (0, 9, 1), (0, 0, 1)];
    for (m, n, distinct) in cases.into_iter().chain(tiny) {
        let (left, right) = (repeating(1, m, distinct), repeating(2, n, distinct));
        region.write(input.0, &left)?;
        region.write(input.1, &right)?;
        plan.run(region)?.wait()?;
        let (flags, (lefts, rights)) = plan.output();
        for (found, expected) in [flags, lefts, rights].into_iter().zip(twin(&left, &right)) {
            assert_holds(region, found, &expected, format_args!("{m} and {n} of {distinct}"));
        }
    }
    Ok(())
}

#[test]
fn all_equal_keys_are_paired_in_order() {
    on_both_paths(|region| check_joins::<f32>(region, 1000, true));
    on_first_path(|region| check_joins::<i64>(region, 1000, false));
}

#[test]
fn a_set_can_have_more_buckets_than_half_a_word_counts() {
    let (keys, set) = (repeating::<u32>(1, 9000, LARGE), repeating(2, LARGE, LARGE));
    let [flags, ..] = twin(&keys, &set);
    on_first_path(|region| {
        assert_same(&join::contains().apply(region.gpu(), (&keys, &set))?, &flags, "flags");
        Ok(())
    });
}

#[test]
fn too_many_pairs_overflow_and_grow() {
    let (left, right) = (repeating::<f32>(1, 1000, 99), repeating(2, 1000, 99));
    let [flags, lefts, rights] = twin(&left, &right);
    on_both_paths(|region| {
        let input = (counted(region, &left, 9)?, counted(region, &right, 9)?);
        let (mut plan, report) = run(region, join::indices(0), input)?;
        assert_eq!(report.overflows()[0].needed, lefts.len());
        assert!(read(region, plan.output().1).is_err());
        assert!(plan.grow(region, &report)?);
        plan.run(region)?.wait()?;
        assert_holds(region, plan.output().0, &lefts, "grown");
        assert_holds(region, plan.output().1, &rights, "grown");

        let given = (region.counted(10)?, region.counted(2500)?);
        let (mut plan, report) = run(region, join::indices_into(), (input, given))?;
        assert_same(&region.read_truncated(given.0)?.wait()?, &lefts[..10], "truncated");
        assert_same(&region.read_truncated(given.1)?.wait()?, &rights[..2500], "truncated");
        assert!(plan.grow(region, &report)?);
        plan.run(region)?.wait()?;
        assert_holds(region, given.0, &lefts, "given");
        assert_holds(region, given.1, &rights, "given");

        let plain = region.buffer(1001)?;
        assert_same(&output(region, join::contains_into(), (input, plain))?, &flags, "flags");
        assert_error(run(region, join::indices_into(), (input, (given.0, plain))), &["counted"]);
        Ok(())
    });
}
