//! Turns the output of `compare` and of the CUB reference into the table and the chart of
//! `docs/performance.md`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use plotters::prelude::*;

const CASES: [&str; 6] = ["scan", "reduce", "histogram256", "compact", "sort_keys", "sort_pairs"];
const FONT: &str = "sans-serif";

/// Prints a Markdown table of the main cases, and draws them.
#[derive(Parser)]
struct Arguments {
    /// A file of lines `WHO CASE ITEMS MS ms`. Other lines are skipped.
    results: PathBuf,
    /// The SVG file to write.
    chart: PathBuf,
}

/// The milliseconds for each number of items.
type Series = BTreeMap<u64, f64>;

struct Results<'a>(HashMap<(&'a str, &'a str), Series>);

impl<'a> Results<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let mut results: HashMap<_, Series> = HashMap::new();
        for (number, line) in (1..).zip(text.lines()) {
            if let [who, case, items, time, "ms"] = Vec::from_iter(line.split_whitespace())[..] {
                let place = || format!("line {number}");
                let (items, time) =
                    (items.parse().with_context(place)?, time.parse().with_context(place)?);
                results.entry((who, case)).or_default().insert(items, time);
            }
        }
        Ok(Self(results))
    }

    fn series(&self, who: &'a str, case: &'a str) -> Result<&Series> {
        self.0.get(&(who, case)).with_context(|| format!("there is no line `{who} {case}`"))
    }

    /// The lines of one case, each with its name and colour.
    fn lines(&self, case: &'a str) -> Result<[(&'static str, RGBColor, &Series); 4]> {
        Ok([
            ("gexec", RGBColor(0, 114, 178), self.series("gexec", case)?),
            ("lampshade", RGBColor(213, 94, 0), self.series("lampshade", case)?),
            ("CUB", RGBColor(0, 158, 115), self.series("cub", case)?),
            ("copy", RGBColor(150, 150, 150), self.series("gexec", "copy")?),
        ])
    }
}

fn short(items: u64) -> String {
    match items {
        1_000_000.. => format!("{} M", items as f64 / 1e6),
        _ => format!("{} k", items as f64 / 1e3),
    }
}

fn print_table(results: &Results<'_>) -> Result<()> {
    println!("| Case | Items | gexec | lampshade | CUB | Copy | gexec ÷ CUB | gexec ÷ lampshade |");
    println!("| --- |{}", " ---: |".repeat(7));
    for case in CASES {
        let lines = results.lines(case)?;
        for &items in lines[0].2.keys() {
            let [ours, lampshade, cub, copy] =
                lines.map(|(.., series)| series.get(&items).copied().unwrap_or(f64::NAN));
            let times = format!("{ours:.3} | {lampshade:.3} | {cub:.3} | {copy:.3}");
            println!(
                "| `{case}` | {} | {times} | {:.2} | {:.2} |",
                short(items),
                ours / cub,
                ours / lampshade
            );
        }
    }
    Ok(())
}

fn draw(results: &Results<'_>, path: &Path) -> Result<()> {
    let page = SVGBackend::new(path, (960, 560)).into_drawing_area();
    page.fill(&WHITE)?;
    let body = page
        .titled("Milliseconds for a run, by the number of items (lower is better)", (FONT, 20))?;
    for (panel, case) in body.split_evenly((2, 3)).iter().zip(CASES) {
        let mut chart = ChartBuilder::on(panel)
            .caption(case, (FONT, 18))
            .margin(14)
            .margin_right(24)
            .x_label_area_size(22)
            .y_label_area_size(36)
            .build_cartesian_2d((1e4..1e8).log_scale(), (2e-3..30.0).log_scale())?;
        let (items_label, time_label) =
            (|items: &f64| short(items.round() as u64), |time: &f64| format!("{time}"));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).label_style((FONT, 14));
        mesh.x_label_formatter(&items_label).y_label_formatter(&time_label).draw()?;
        for (name, colour, series) in results.lines(case)? {
            let points = series.iter().map(|(&items, &time)| (items as f64, time));
            let stroke = colour.filled().stroke_width(2);
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], stroke);
            chart
                .draw_series(LineSeries::new(points, stroke).point_size(3))?
                .label(name)
                .legend(key);
        }
        if case == CASES[0] {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font((FONT, 15))
                .draw()?;
        }
    }
    page.present().with_context(|| format!("writing {}", path.display()))
}

fn main() -> Result<()> {
    let Arguments { results, chart } = Arguments::parse();
    let text = std::fs::read_to_string(&results)
        .with_context(|| format!("reading {}", results.display()))?;
    let results = Results::parse(&text)?;
    print_table(&results)?;
    draw(&results, &chart)
}
