use gexec::prelude::*;

use crate::support::*;

#[test]
fn sizes_have_a_difference_a_minimum_and_a_counter() {
    let sizes = GExecution::<(), [GBuffer<u32>; 3]>::build(|graph, _, [a, b, words]| {
        let (a, counter) = (Size::from(a), Size::counter(words, 1, 6));
        let mut buffers = Vec::new();
        for size in [a - b, a - 3, a.min(b), a.min(usize::MAX), counter, a - counter] {
            buffers.push(graph.transient::<u32>(size)?);
        }
        let capacities = buffers.iter().map(|&buffer| graph.capacity(buffer));
        assert_eq!(capacities.collect::<Result<Vec<_>, _>>()?, [10, 7, 8, 10, 6, 10]);
        Ok(<[_; 6]>::try_from(buffers).expect("there are six sizes"))
    });
    on_both_paths(|region| {
        for counts_on_gpu in [[false, false], [true, false], [true, true]] {
            let mut buffer = |capacity, is_counted| match is_counted {
                true => region.counted::<u32>(capacity),
                false => region.buffer(capacity),
            };
            let (a, b) = (buffer(10, counts_on_gpu[0])?, buffer(8, counts_on_gpu[1])?);
            let words = region.upload(&[0, 0])?;
            let mut plan = sizes.compile(region, &(), [a, b, words])?;
            for (m, n, word) in [(10_usize, 4, 2), (2, 8, u32::MAX), (5, 5, 6), (0, 0, 0)] {
                region.set_len(a, m)?;
                region.set_len(b, n)?;
                region.write(words, &[99, word])?;
                plan.run(region)?.wait()?;
                let (count, less) = (word.min(6) as usize, |other| m.saturating_sub(other));
                let expected = [less(n), less(3), m.min(n), m, count, less(count)];
                for (buffer, len) in plan.output().into_iter().zip(expected) {
                    assert_holds(region, buffer, &vec![0; len], format_args!("{m}, {n}, {word}"));
                }
            }
        }
        Ok(())
    });
}
