use std::cmp::Ordering;

use gexec::Result;
use gexec::prelude::*;
use gexec::sort::Sort;

use crate::support::*;

fn check_bounds<K: Ordered>(
    region: &mut GBufferRegion,
    sort: Sort,
    order: fn(&K, &K) -> Ordering,
    is_counted: bool,
) -> Result<()> {
    let (keys, needles) = (sorted(repeating(1, 1025, 300), order), repeating::<K>(2, 700, 400));
    let input = (placed(region, &keys, is_counted)?, placed(region, &needles, is_counted)?);
    let both = search::by(sort).lower_bound().zip(search::by(sort).upper_bound());
    let mut plan = both.compile(region, &(), input)?;
    for (m, n) in [(1025, 700), (1024, 700), (1023, 257), (6, 700), (1, 700), (0, 3), (9, 0)] {
        region.set_len(input.0, m)?;
        region.set_len(input.1, n)?;
        plan.run(region)?.wait()?;
        let bounds = |passes: fn(Ordering) -> bool| {
            let bound = |needle| keys[..m].partition_point(|key| passes(order(key, needle))) as u32;
            Vec::from_iter(needles[..n].iter().map(bound))
        };
        assert_holds(region, plan.output().0, &bounds(Ordering::is_lt), format_args!("lower {m}"));
        assert_holds(region, plan.output().1, &bounds(Ordering::is_le), format_args!("upper {m}"));
    }
    Ok(())
}

#[test]
fn bounds_follow_the_order_of_a_sort() {
    let (up, down) = (Sort::new(), Sort::new().descending());
    on_both_paths(|region| {
        check_bounds(region, up, u32::order, false)?;
        check_bounds(region, down, descending::<i32>, true)?;
        check_bounds(region, up, f32::order, true)?;
        check_bounds(region, up, u64::order, true)?;
        check_bounds(region, up, i64::order, false)?;
        check_bounds(region, down, descending::<f64>, false)?;
        check_bounds::<u32>(region, up.key_bits(5), |a, b| (a % 32).cmp(&(b % 32)), false)
    });
}

#[test]
fn bounds_in_unsorted_keys_stay_within_them() {
    on_both_paths(|region| {
        let input = (counted(region, &random_words(1, 777), 9)?, region.upload(&random(2, 999))?);
        let given = region.buffer(1000)?;
        for program in [search::lower_bound_into(), search::upper_bound_into()] {
            let bounds = output(region, program, (input, given))?;
            assert!(bounds.len() == 999 && bounds.iter().all(|&bound| bound <= 777));
        }
        Ok(())
    });
}
