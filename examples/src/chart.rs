//! Bar charts in text.

use std::io::{self, Write};

const WIDTH: u64 = 50;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/// One line for each label and count. A count above zero always has a visible bar.
pub fn bar_chart(out: &mut dyn Write, rows: &[(String, u32)]) -> io::Result<()> {
    let most = rows.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let label_width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let count_width = most.to_string().len();
    rows.iter().try_for_each(|(label, count)| {
        let eighths = (8 * WIDTH * u64::from(*count)).div_ceil(most.into()) as usize;
        let bar = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
        writeln!(out, "{}", format!("{label:>label_width$} {count:>count_width$} {bar}").trim_end())
    })
}
