//! The programs on each other's outputs.

use gexec::HostLayout;
use gexec::prelude::*;

use crate::support::*;

/// Gives its counts back three times, each by another way through the outputs that they stand for.
fn round_trips() -> GExecution<(), GBuffer<u32>, (GBuffer<u32>, GBuffer<u32>, GBuffer<u32>)> {
    GExecution::build(|graph, _, counts: GBuffer<u32>| {
        let origins = graph.add(expand(100), counts)?;
        let (owners, ones) = (graph.map(origins, "x.item")?, graph.map::<u32>(origins, "1u")?);

        let (firsts, lengths) = graph.add(runs::encode(), owners)?;
        let by_runs = graph.add(scatter(counts), (lengths, firsts))?;

        let ranges = graph.add(runs::ranges(counts), owners)?;
        let by_ranges = graph.map(ranges, "x.end - x.start")?;

        let ranges = graph.add(runs::ranges(6), owners)?;
        let offsets = graph.map(ranges, "x.start")?;
        let by_offsets = graph.add(segmented::sum().reduce_by_offsets(), (ones, offsets))?;
        Ok((by_runs, by_ranges, by_offsets))
    })
}

#[test]
fn counts_survive_round_trips_in_checked_mode_too() {
    let mut region = GBufferRegion::new(baseline());
    let mut test = || -> gexec::Result<()> {
        let counts = region.buffer(5)?;
        let mut plan = round_trips().compile(&mut region, &(), counts)?;
        for is_checked in [false, true] {
            plan.set_checked(&mut region, is_checked)?;
            for case in [vec![3, 0, 40, 1, 7], vec![0, 2, 0, 0, 0], vec![0; 5]] {
                region.write(counts, &case)?;
                plan.run(&mut region)?.wait()?;
                assert_eq!(plan.output().download(&region)?, (case.clone(), case.clone(), case));
            }
        }
        Ok(())
    };
    test().unwrap();
}

#[test]
fn buffers_without_capacity_give_empty_results() {
    let (gpu, none) = (baseline(), &[] as &[u32]);
    assert_eq!(segmented::sum().inclusive().apply(gpu, (none, none)).unwrap(), none);
    assert_eq!(segmented::sum().reduce_by_offsets().apply(gpu, (none, none)).unwrap(), none);
    assert_eq!(runs::encode().apply(gpu, none).unwrap(), (vec![], vec![]));
    assert_eq!(partition("x % 3u == 0u").apply(gpu, none).unwrap(), (vec![], vec![0]));
    assert_eq!(scatter(0).apply(gpu, (&[1_u32], &[0])).unwrap(), none);
    assert_eq!(expand(0).apply(gpu, none).unwrap(), []);
}
