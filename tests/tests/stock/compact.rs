use gexec::prelude::*;
use gexec_tests::*;

use crate::support::*;

#[test]
fn a_predicate_keeps_items_in_order() {
    let data = random::<u32>(1, LARGE);
    also_with_stalls(|region| {
        check(region, &compact("x % 3u == 0u"), &data, |data| {
            data.iter().copied().filter(|x| x % 3 == 0).collect()
        })
    });
}

#[test]
fn all_or_nothing_can_be_kept() {
    on_both_paths(|region| {
        check_large(region, &compact("x != 0u"), &[7_u32; LARGE], <[u32]>::to_vec)?;
        check_large(region, &compact("x != 0u"), &[0_u32; LARGE], |_| Vec::new())
    });
}

#[test]
fn structs_and_indices_are_kept() {
    also_with_stalls(|region| {
        let (pairs, large) = (Affine::random(2, LARGE), random::<[u32; 5]>(3, LARGE));
        check_large(region, &compact("x.shift < 0"), &pairs, |data| {
            data.iter().copied().filter(|x| x.shift < 0).collect()
        })?;
        check_large(region, &compact("x[4] < x[0]"), &large, |data| {
            data.iter().copied().filter(|x| x[4] < x[0]).collect()
        })?;
        check_large(region, &compact::indices("x.shift < 0"), &pairs, |data| {
            (0..data.len() as u32).filter(|&at| data[at as usize].shift < 0).collect()
        })
    });
}

#[test]
fn any_flag_but_zero_keeps_its_item() {
    let (data, flags) = (random::<u32>(4, 2_000_003), random::<u32>(5, 2_000_003));
    let flags: Vec<u32> = flags.iter().map(|flag| flag & 0x8000_0100).collect();
    let kept: Vec<u32> =
        data.iter().zip(&flags).filter(|(_, flag)| **flag != 0).map(|(item, _)| *item).collect();
    on_both_paths(|region| {
        assert_same(&compact::flagged().apply(region.gpu(), (&data, &flags))?, &kept, "flags");
        assert_error(
            compact::flagged().apply(region.gpu(), (&data, &flags[..5])),
            &["compact", "has 5"],
        );
        Ok(())
    });
}

#[test]
fn a_small_output_overflows_and_grows() {
    let data: Vec<u32> = (0..LARGE as u32).collect();
    let evens: Vec<u32> = data.iter().copied().step_by(2).collect();
    on_both_paths(|region| {
        let (input, kept) = (region.upload(&data)?, region.counted(5000)?);
        let (mut plan, report) = run(region, compact_into("x % 2u == 0u"), (input, kept))?;
        assert_eq!(report.overflows()[0].needed, evens.len());
        assert_same(&region.read_truncated(kept)?.wait()?, &evens[..5000], "truncated");
        plan.grow(region, &report)?;
        plan.run(region)?;
        assert_same(&read(region, kept)?, &evens, "grown");
        let fixed = region.buffer(LARGE)?;
        assert_error(
            run(region, compact_into("x % 2u == 0u"), (input, fixed)),
            &["`output`", "counted"],
        );
        Ok(())
    });
}

#[test]
fn a_predicate_follows_its_uniform() {
    on_both_paths(|region| {
        let (input, least) = (region.upload(&[1.0, 2.0, 3.0])?, region.uniform(2.0_f32)?);
        let (mut plan, _) = run(
            region,
            compact::<f32>(Expression::new("x >= least").uniform("least", least)),
            input,
        )?;
        assert_eq!((read(region, plan.output())?, plan.stats().dispatches), (vec![2.0, 3.0], 1));
        region.set(least, 3.0)?;
        plan.run(region)?;
        assert_eq!(read(region, plan.output())?, [3.0]);
        Ok(())
    });
}

#[test]
fn a_predicate_that_is_a_number_holds_unless_it_is_zero() {
    let kept = compact("x // not a bool").apply(baseline(), &[0.5_f32, 0.0, -3.0]).unwrap();
    assert_eq!(kept, [0.5, -3.0]);
}
