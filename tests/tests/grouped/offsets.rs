use std::fmt::Debug;

use gexec::Result;
use gexec::prelude::*;
use gexec_primitives::tuning::with_overrides;

use crate::support::*;

/// Compares `program` with `twin` of each segment and its start, for all shapes and some lengths.
fn check_shapes<T: GStruct, U: GStruct + PartialEq + Debug>(
    region: &mut GBufferRegion,
    program: &GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<U>>,
    items: &[T],
    twin: impl Fn(&[T], usize) -> U,
) -> Result<()> {
    let layout = (counted(region, items, 9)?, region.buffer(MOST_OFFSETS)?);
    let mut plan = program.compile(region, &(), layout)?;
    for len in [items.len(), 1023, 0] {
        region.set_len(layout.0, len)?;
        for (shape, offsets) in shapes(len) {
            region.write(layout.1, &offsets)?;
            plan.run(region)?.wait()?;
            let expected = segments(&offsets).map(|range| twin(&items[range.clone()], range.start));
            let case = format_args!("{shape}, {len} items");
            assert_same(&read(region, plan.output())?, &Vec::from_iter(expected), case);
        }
    }
    Ok(())
}

#[test]
fn any_mix_of_lengths_keeps_the_order_of_its_operands() {
    let maps = Affine::random(1, LARGE);
    let composed = segmented::by(Affine::operator()).reduce_by_offsets();
    let twin = |maps: &[Affine], _| maps.iter().copied().fold(Affine::IDENTITY, Affine::then);
    on_both_paths(|region| {
        // Both kernels then need several levels of carries.
        for knob in [("carry_threads", 32), ("most_staged_words", 0)] {
            with_overrides(&[knob], || check_shapes(region, &composed, &maps, twin))?;
        }
        Ok(())
    });
}

#[test]
fn each_segment_has_the_index_of_its_first_extreme() {
    let mut floats =
        Vec::from_iter(random::<u32>(2, 20_000).iter().map(|x| (x % 50) as f32 - 25.0));
    floats.iter_mut().step_by(7).for_each(|float| *float = f32::NAN);
    let first_of = |items: &[f32], start: usize, sign: f32| {
        let numbers = items.iter().zip(start as u32..).filter(|(x, _)| !x.is_nan());
        numbers.min_by_key(|(x, _)| (sign * **x) as i32).map_or(u32::MAX, |(_, at)| at)
    };
    on_both_paths(|region| {
        check_shapes(region, &segmented::argmin(), &floats, |x, start| first_of(x, start, 1.0))?;
        let layout = (region.upload(&floats)?, region.upload(&[0, 1, 9000])?);
        let layout = (layout, region.counted(2)?);
        let greatest = output(region, segmented::argmax_into(), layout)?;
        assert_eq!(greatest, [u32::MAX, first_of(&floats[1..9000], 1, -1.0)]);
        Ok(())
    });
}

#[test]
fn a_bad_offset_is_found_wherever_it_is() {
    let (items, good) = (random::<u32>(3, 9000), Vec::from_iter((0..=3000).map(|at| 3 * at)));
    on_both_paths(|region| {
        let layout = (region.upload(&items)?, region.upload(&good)?);
        let sums = segmented::sum().reduce_by_offsets();
        let serial =
            with_overrides(&[("most_staged_words", 0)], || sums.compile(region, &(), layout));
        let sorts = sort::segmented().keys().compile(region, &(), layout)?;
        for mut plan in [sums.compile(region, &(), layout)?, serial?, sorts] {
            for (at, bad) in [(0, 4), (128, 0), (1500, 8999), (2999, 1), (3000, 9001), (7, !0)] {
                region.write(layout.1, &[&good[..at], &[bad], &good[at + 1..]].concat())?;
                assert_error(plan.run(region)?.wait(), &["offsets must not descend"]);
            }
            region.write(layout.1, &good)?;
            plan.run(region)?.wait()?;
        }
        Ok(())
    });
}

#[test]
fn an_overflow_before_is_not_taken_for_bad_offsets() -> Result<()> {
    let sums = GExecution::build(|graph, _, (items, offsets): (GBuffer<u32>, GBuffer<u32>)| {
        let kept = graph.uninit(Size::counted(4))?;
        graph.add(compact_into("x > 0u"), (items, kept))?;
        let sorted = graph.add(sort::segmented().keys(), (kept, offsets))?;
        graph.add(segmented::sum().reduce_by_offsets(), (sorted, offsets))
    });
    let region = &mut GBufferRegion::new(baseline());
    let layout = (region.upload(&[1; 20])?, region.upload(&[0, 8, 20])?);
    let (mut plan, report) = run(region, &sums, layout)?;
    assert_eq!(report.overflows()[0].needed, 20);
    plan.grow(region, &report)?;
    plan.run(region)?.wait()?;
    assert_eq!(read(region, plan.output())?, [8, 12]);

    region.write(layout.1, &[99])?;
    plan.run(region)?.wait()?;
    assert_eq!(read(region, plan.output())?, [], "a lone offset is no segment");
    Ok(())
}
