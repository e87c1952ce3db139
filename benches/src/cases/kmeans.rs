//! One iteration of Lloyd's algorithm for k-means. `python/jax_workloads.py` has the peer.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::check::Match;
use crate::data::{bits, random_floats, totals};

const DIMENSIONS: usize = 8;
const CENTRES: usize = 16;

type Point = [f32; DIMENSIONS];

#[derive(Clone, Copy, GLayout)]
struct Assignment {
    points: GBuffer<Point>,
    centres: GBuffer<Point>,
    labels: GBuffer<u32>,
}

/// Labels each point with its nearest centre.
const ASSIGN: &str = "
    let point = points[i];
    var nearest = 0u;
    var least = 3e38;
    for (var c = 0u; c < centres_len(); c++) {
        var squared = 0.0;
        @unroll for (var d = 0u; d < DIMENSIONS; d++) {
            let offset = point[d] - centres[c][d];
            squared += offset * offset;
        }
        if squared < least { least = squared; nearest = c; }
    }
    labels[i] = nearest;";

#[derive(Clone, Copy, GLayout)]
struct Update {
    sums: GBuffer<Point>,
    counts: GBuffer<u32>,
    means: GBuffer<Point>,
}

const UPDATE: &str = "
    @unroll for (var d = 0u; d < DIMENSIONS; d++) { means[i][d] = sums[i][d] / f32(counts[i]); }";

/// The next centres, from those at the first points. There is at least a point for each centre.
pub(super) fn iteration(gpu: &Gpu, count: usize) -> Result<Workload> {
    let assign = GProgram::<(), Assignment>::builder("assign")
        .over(|_, l| l.points)
        .constant("DIMENSIONS", DIMENSIONS as u32)
        .each(ASSIGN)?;
    let update = GProgram::<(), Update>::builder("update")
        .over(|_, l| l.means)
        .constant("DIMENSIONS", DIMENSIONS as u32)
        .each(UPDATE)?;
    let points = blobs(count.max(CENTRES));
    let centres = &points[..CENTRES];
    let expected = bits(&next_centres(&points, centres));
    Workload::build(gpu, [bits(&points), bits(centres)], [expected], move |graph, inputs| {
        let [points, centres] = inputs.map(GBuffer::cast::<Point>);
        let (labels, means) = (graph.transient(points)?, graph.transient(centres)?);
        graph.add(&assign, Assignment { points, centres, labels })?;
        let sums =
            graph.add(group::by_index(CENTRES as u32).totals(Operator::sum()), (labels, points))?;
        let counts = graph.add(group::by_index(CENTRES as u32).counts(), labels)?;
        Ok([graph.add(&update, Update { sums, counts, means })?.means.cast()])
    })
    .map(|workload| workload.matching(0, Match::F32))
}

/// Points in as many overlapping blobs as there are centres, which take turns.
fn blobs(count: usize) -> Vec<Point> {
    let middles = random_floats(1, CENTRES * DIMENSIONS);
    let [a, b] = [2, 3].map(|seed| random_floats(seed, count * DIMENSIONS));
    let coordinate = |at: usize| middles[at % middles.len()] * 4.0 + (a[at] + b[at] - 1.0) * 2.0;
    let point = |index| std::array::from_fn(|d| coordinate(index * DIMENSIONS + d));
    (0..count).into_par_iter().map(point).collect()
}

/// The CPU's result, as one list of coordinates.
fn next_centres(points: &[Point], centres: &[Point]) -> Vec<f32> {
    let nearest = |point: &Point| {
        let squared = |centre: &Point| -> f64 {
            point.iter().zip(centre).map(|(&x, &c)| f64::from(x - c).powi(2)).sum()
        };
        // No distance is negative, so their bits compare as they do.
        (0..CENTRES).min_by_key(|&label| squared(&centres[label]).to_bits()).unwrap_or(0)
    };
    let labels: Vec<usize> = points.par_iter().map(nearest).collect();
    let counts = totals(CENTRES, points.len(), |at| (labels[at], 1.0));
    let sums = totals(CENTRES * DIMENSIONS, points.len() * DIMENSIONS, |at| {
        let (index, d) = (at / DIMENSIONS, at % DIMENSIONS);
        (labels[index] * DIMENSIONS + d, f64::from(points[index][d]))
    });
    sums.iter().enumerate().map(|(at, sum)| (sum / counts[at / DIMENSIONS]) as f32).collect()
}
