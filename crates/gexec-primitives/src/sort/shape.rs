//! The tile of a sort, fitted to the device and to the size of what is moved.

use super::column::Column;
use crate::stock::words_of;
use crate::tuning::Tuning;
use crate::workgroup::collective_bytes;

pub(super) const DIGITS: u32 = 256;
/// Keeps the words that link tiles within a fifth of the input.
const LEAST_TILE_WORDS: u32 = 6 * DIGITS;
/// The check of a tile's order keeps a bit for each row in one word.
const MOST_ROWS: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct SortShape {
    pub(super) threads: u32,
    pub(super) rows: u32,
    pub(super) by_ballots: bool,
}

impl SortShape {
    /// For a sort of these columns.
    pub(super) fn of<I, V>(tuning: &Tuning, _: Column<I>, values: Option<Column<V>>) -> Self {
        let words = words_of::<I>() + values.map_or(0, |_| words_of::<V>());
        let (threads, rows) = match words {
            1 => (tuning.sort_threads, tuning.sort_rows),
            _ => (tuning.pairs_threads, 2 * tuning.pairs_rows / words),
        };
        // Ballots are read as two words, and a range that starts low leaves too few lanes to plan on.
        let is_regular = tuning.most_lanes <= 64
            && (tuning.least_lanes >= 16 || tuning.least_lanes == tuning.most_lanes);
        let by_ballots = tuning.has_subgroups == 1 && is_regular && tuning.sort_by_ballots == 1;
        let counter_words = |threads: u32| {
            DIGITS * if by_ballots { threads / tuning.least_lanes } else { threads / 16 }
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
        let rows = rows
            .max(LEAST_TILE_WORDS.div_ceil(fitted * words))
            .min(pool_words(fitted) / fitted)
            .clamp(1, MOST_ROWS);
        Self { threads: fitted, rows, by_ballots }
    }

    pub(super) fn items(self) -> u32 {
        self.threads * self.rows
    }
}
