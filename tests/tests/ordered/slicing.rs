use gexec::prelude::*;

use crate::support::*;

fn clamped<T>(items: &[T], start: usize, end: usize) -> &[T] {
    items.get(start..end.min(items.len())).unwrap_or_default()
}

#[test]
fn a_slice_is_clamped_to_the_items() {
    let data = random::<[u32; 5]>(1, 5000);
    on_both_paths(|region| {
        for is_counted in [false, true] {
            let items = placed(region, &data, is_counted)?;
            let (far, all) = (usize::MAX - 1, usize::MAX);
            for (start, end) in [(7, 4100), (300, all), (9, 2), (far, all), (0, 0)] {
                let both = slice(start..end).zip(take(end));
                let mut plan = both.compile(region, &(), items)?;
                for len in [5000, 301, 3, 0] {
                    region.set_len(items, len)?;
                    plan.run(region)?.wait()?;
                    let (case, data) = (format!("{start}..{end} of {len}"), &data[..len]);
                    assert_holds(region, plan.output().0, clamped(data, start, end), &case);
                    assert_holds(region, plan.output().1, clamped(data, 0, end), &case);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn the_ends_of_a_slice_can_be_on_the_gpu() {
    let data = random_words(2, 1000);
    on_both_paths(|region| {
        let (items, ends, given) =
            (region.upload(&data)?, region.upload(&[0, 0])?, region.counted(1000)?);
        let [start, end] = [0, 1].map(|word| Size::counter(ends, word, usize::MAX));
        let mut plan = slice_into(start..end).compile(region, &(), (items, given))?;
        for (start, end) in [(3, 900), (990, u32::MAX), (u32::MAX, 5), (4, 4)] {
            region.write(ends, &[start, end])?;
            plan.run(region)?.wait()?;
            let expected = clamped(&data, start as usize, end as usize);
            assert_holds(region, given, expected, format_args!("{start}..{end}"));
        }
        let short = region.buffer(2)?;
        assert_error(run(region, take_into(3), (items, short)), &["take", "has 2"]);
        assert_eq!(output(region, take_into(1), (items, short))?, data[..1]);
        Ok(())
    });
}

#[test]
fn concat_takes_any_lengths_and_grows() {
    let (first, second) = (random_words(3, 700), random_words(4, 300));
    on_both_paths(|region| {
        for is_counted in [false, true] {
            let parts = (placed(region, &first, is_counted)?, region.upload(&second)?);
            let given = region.counted(5)?;
            let (mut plan, report) = run(region, concat_into(), (parts, given))?;
            assert!(plan.grow(region, &report)?);
            for (m, n) in [(700, 300), (0, 257), (256, 0), (0, 0)] {
                region.set_len(parts.0, m)?;
                region.set_len(parts.1, n)?;
                plan.run(region)?.wait()?;
                assert_holds(region, given, &[&first[..m], &second[..n]].concat(), m);
            }
        }
        Ok(())
    });
}

#[test]
fn slices_and_concat_fuse_with_maps_and_reductions() {
    let total = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let doubled = graph.map::<u32>(input, "2u * x")?;
        let both = graph.add(concat(), (doubled, input))?;
        graph.add(reduce::sum(), both)
    });
    on_paths_with_eight_bindings(|region| {
        let input = region.upload(&[1; LARGE])?;
        let sliced = slice(1..usize::MAX).then(reduce::sum());
        for (program, expected) in [(&total, 3 * LARGE), (&sliced, LARGE - 1)] {
            let (plan, _) = run(region, program, input)?;
            assert_eq!(read(region, plan.output())?, [expected as u32]);
            assert!(plan.stats().scratch_bytes < LARGE as u64, "{}", plan.explain());
        }
        Ok(())
    });
}
