//! The tile of a sort, fitted to the device and to the size of what is moved.

use crate::tuning::Tuning;
use crate::workgroup::collective_bytes;

pub(super) const DIGITS: u32 = 256;
/// Keeps the words that link tiles within a fifth of the input.
const LEAST_TILE_WORDS: u32 = 6 * DIGITS;

#[derive(Clone, Copy, Debug)]
pub(super) struct SortShape {
    pub(super) threads: u32,
    pub(super) rows: u32,
    pub(super) ranking: u32,
    pub(super) counts_first: bool,
}

impl SortShape {
    /// For an item and its value of `words` words together.
    pub(super) fn new(tuning: &Tuning, words: u32) -> Self {
        let (threads, rows) = match words {
            1 => (tuning.sort_threads, tuning.sort_rows),
            _ => (tuning.pairs_threads, 2 * tuning.pairs_rows / words),
        };
        // Ballots are read as two words, and a range that starts low leaves too few lanes to plan on.
        let is_regular = tuning.most_lanes <= 64
            && (tuning.least_lanes >= 16 || tuning.least_lanes == tuning.most_lanes);
        let ranking = if tuning.has_subgroups == 1 && is_regular { tuning.sort_ranking } else { 0 };
        let counter_words = |threads: u32| {
            DIGITS * if ranking == 0 { threads / 16 } else { threads / tuning.least_lanes }
        };
        // Beside the pool: the bases, the recounts, the collectives and a few single words.
        let pool_words = |threads: u32| {
            (tuning
                .workgroup_bytes
                .saturating_sub(collective_bytes::<[u32; 2]>(tuning, threads) + 64)
                / 4)
            .saturating_sub(2 * DIGITS)
        };
        let mut fitted = threads.min(tuning.most_threads);
        while fitted > 32 && counter_words(fitted) > pool_words(fitted) {
            fitted = fitted.next_power_of_two() / 2;
        }
        let counts_first = tuning.sort_counts_first == 1 && ranking == 1;
        let stage_words = pool_words(fitted) - if counts_first { counter_words(fitted) } else { 0 };
        let rows =
            rows.max(LEAST_TILE_WORDS.div_ceil(fitted * words)).min(stage_words / fitted).max(1);
        Self { threads: fitted, rows, ranking, counts_first }
    }

    pub(super) fn items(self) -> u32 {
        self.threads * self.rows
    }
}
