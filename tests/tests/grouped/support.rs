//! Offsets of many shapes.

pub(crate) use gexec_tests::stock::*;
pub(crate) use gexec_tests::*;

/// The most offsets that [`shapes`] gives.
pub(crate) const MOST_OFFSETS: usize = 40_000;

/// Named sets of offsets into `items` items.
pub(crate) fn shapes(items: usize) -> Vec<(&'static str, Vec<u32>)> {
    let from_lengths = |first: usize, lengths: &mut dyn Iterator<Item = usize>| {
        let ends = lengths.scan(first, |end, length| {
            *end += length;
            Some(*end)
        });
        let offsets = [first].into_iter().chain(ends).take_while(|&offset| offset <= items);
        Vec::from_iter(offsets.take(MOST_OFFSETS).map(|offset| offset as u32))
    };
    let mut rng = fastrand::Rng::with_seed(items as u64);
    let mut any_length = || {
        let most = 1 << rng.u32(..14);
        rng.usize(..most)
    };
    // Each size of a span, a window and a tile, and its neighbours.
    let edges = [32, 512, 1024, 2048, 3072, 4096].into_iter().flat_map(|n| [n, n + 1, n - 1]);
    let empty = |count| std::iter::repeat_n(0, count);
    vec![
        ("any lengths", from_lengths(3, &mut std::iter::repeat_with(&mut any_length))),
        ("edges", from_lengths(0, &mut edges.cycle())),
        ("short", from_lengths(0, &mut [1, 2, 0, 5, 1].into_iter().cycle())),
        ("many empty", from_lengths(0, &mut empty(9000).chain([items / 2]).chain(empty(9000)))),
        ("all in one", vec![0, items as u32]),
        ("one offset", vec![items as u32 / 2]),
        ("no offsets", vec![]),
    ]
}

/// The ranges between `offsets`.
pub(crate) fn segments(offsets: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
}
