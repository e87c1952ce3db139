//! Streams: chunks through a pipe give what their items would give at once.

mod pipes;
mod steps;

use std::ops::Range;

/// Cuts `len` items into random chunks, among which some are empty and some are long.
fn random_cuts(seed: u64, len: usize) -> Vec<Range<usize>> {
    let (mut rng, mut cuts, mut start) = (fastrand::Rng::with_seed(seed), Vec::new(), 0);
    while start < len {
        let most = [0, 3, 40, 250][rng.usize(..4)];
        let end = len.min(start + rng.usize(..=most));
        cuts.push(start..end);
        start = end;
    }
    cuts
}

fn chunks<T>(items: &[T], seed: u64) -> impl Iterator<Item = &[T]> {
    random_cuts(seed, items.len()).into_iter().map(|cut| &items[cut])
}
