//! A profile as text.

use std::io::{self, Write};

use crate::flow::Profile;

const COLUMNS: usize = 65;
const ROWS: usize = 17;

/// Plots `profile` in dots and the `reference` points as rings, and lists both at those points.
pub(crate) fn plot(
    out: &mut dyn Write,
    [name, axis]: [char; 2],
    profile: &Profile,
    reference: &[(f32, f32)],
) -> io::Result<()> {
    let values = || profile.0.iter().chain(reference).map(|point| point.1);
    let (low, high) = (values().fold(0.0, f32::min), values().fold(1e-6, f32::max));
    let row_of = |value: f32| ((high - value) / (high - low) * (ROWS - 1) as f32).round() as usize;
    let mut canvas = [[' '; COLUMNS]; ROWS];
    canvas[row_of(0.0)].fill('┈');
    let mut mark = |(place, value): (f32, f32), sign| {
        canvas[row_of(value)][(place * (COLUMNS - 1) as f32).round() as usize] = sign;
    };
    let places = (0..COLUMNS).map(|column| column as f32 / (COLUMNS - 1) as f32);
    places.for_each(|place| mark((place, profile.at(place)), '•'));
    reference.iter().for_each(|&point| mark(point, 'O'));

    let key = if reference.is_empty() { "" } else { "   O Ghia, Ghia and Shin (1982)" };
    writeln!(out, "\n{name} along the centre line   • this run{key}")?;
    for (row, signs) in canvas.iter().enumerate() {
        let label = [high, low, 0.0].into_iter().find(|&value| row_of(value) == row);
        let label = label.map(|value| format!("{value:.3}")).unwrap_or_default();
        writeln!(out, "{label:>7} │{}", String::from_iter(signs).trim_end())?;
    }
    writeln!(out, "{:7} └{}", "", "─".repeat(COLUMNS))?;
    writeln!(out, "{:9}0{axis:^width$}1", "", width = COLUMNS - 2)?;
    if reference.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{axis:>8} {name:>9} {:>10}", "reference")?;
    for &(place, value) in reference {
        writeln!(out, "{place:8.4} {:9.5} {value:10.5}", profile.at(place))?;
    }
    writeln!(out, "largest difference in {name}: {:.4}", profile.distance(reference))
}
