//! Q1 and Q6 on chunks of `lineitem` that are generated as they are needed, so memory stays flat.

use anyhow::Result;
use gexec::prelude::*;
use indicatif::ProgressBar;

use crate::answers::Answers;
use crate::queries::{self, Sums};
use crate::tables::{self, Column, LineItem};

/// The sums of Q1 and Q6 so far.
type Totals = (GBuffer<Sums>, GBuffer<u64>);

/// The answers from chunks of `chunk_lines`. `progress` counts the lines.
pub(crate) fn answer(
    gpu: &Gpu,
    scale: f64,
    chunk_lines: usize,
    progress: &ProgressBar,
) -> Result<Answers> {
    let q1 =
        streaming::totals(GExecution::build(|graph, _, l| queries::q1(graph, l)), Operator::sum());
    let q6 =
        streaming::totals(GExecution::build(|graph, _, l| queries::q6(graph, l)), Operator::sum());
    let step = GExecution::build(move |graph, _, (columns, totals): ([Column; 8], Totals)| {
        let lines = LineItem::of(columns);
        Ok(((), (graph.add(&q1, (lines, totals.0))?.1, graph.add(&q6, (lines, totals.1))?.1)))
    });

    let text = tables::comment_text();
    let (mut lines, mut failure) = (tables::lines(scale, &text), None);
    let chunks = std::iter::from_fn(|| {
        let rows = lines.by_ref().take(chunk_lines).collect::<Result<Vec<_>>>();
        let rows = rows.map_err(|error| failure = Some(error)).ok()?;
        progress.inc(rows.len() as u64);
        (!rows.is_empty()).then(|| tables::columns_of(&rows))
    });
    let (q1, q6) = step.fold(gpu, chunks)?;
    failure.map_or(Ok(Answers { q1, q3: None, q6: q6[0] }), Err)
}
