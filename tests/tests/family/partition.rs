use gexec::prelude::*;

use crate::support::*;

fn parts<T: Copy>(items: &[T], is_first: impl Fn(usize) -> bool) -> (Vec<T>, Vec<u32>) {
    let (first, second): (Vec<_>, Vec<_>) = (0..items.len()).partition(|&at| is_first(at));
    (first.iter().chain(&second).map(|&at| items[at]).collect(), vec![first.len() as u32])
}

#[test]
fn both_groups_keep_their_order() {
    let items = random::<u32>(1, LARGE);
    let twin = |len| parts(&items[..len], |at| items[at].is_multiple_of(3));
    let thirds = partition("x % 3u == 0u");
    also_with_stalls(|region| {
        let input = counted(region, &items, 9)?;
        check_cut(region, &thirds, (input, input), edge_lengths(LARGE), twin)
    });
    on_both_paths(|region| {
        let input = region.upload(&items[..3073])?;
        check_cut(region, &thirds, (input, input), edge_lengths(3073), twin)
    });
}

#[test]
fn flags_move_large_items_into_given_buffers() {
    // Whole tiles of these flags are set, and whole tiles are not.
    let (items, flags) = (random::<[u32; 5]>(2, LARGE), random_heads(3, LARGE));
    let twin = |len| parts(&items[..len], |at| flags[at] != 0);
    on_both_paths(|region| {
        let input = (region.upload(&items)?, region.upload(&flags)?);
        let layout = (input, (region.buffer(LARGE)?, region.buffer(1)?));
        check_cut(region, &partition::flagged_into(), (layout, input.0), SOME_LENGTHS, twin)?;
        let short = partition::flagged().apply(region.gpu(), (&items, &flags[..5]));
        assert_error(short, &["partition", "has 5"]);
        Ok(())
    });
}

#[test]
fn the_split_can_be_the_length_of_the_first_group() {
    let front = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let (items, split) = graph.add(partition("x % 3u == 0u"), input)?;
        graph.counted_by(items, split, 0)
    });
    assert_eq!(front.apply(baseline(), &[1, 6, 2, 3]).unwrap(), [6, 3]);
}
