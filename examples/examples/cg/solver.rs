//! Conjugate gradients, with one program for each line of the textbook's algorithm.

use gexec::Result;
use gexec::prelude::*;

pub(crate) type Vector = GBuffer<f32>;
/// One number that stays on the GPU.
type Scalar = GBuffer<f32>;

/// A sparse matrix in compressed rows.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct Matrix {
    pub(crate) values: GBuffer<f32>,
    pub(crate) columns: GBuffer<u32>,
    /// Where each row starts, and then where the last one ends.
    pub(crate) offsets: GBuffer<u32>,
}

/// The equation `Ax = b`, where `A` is symmetric and positive definite.
#[derive(Clone, Copy, GLayout)]
pub(crate) struct System {
    pub(crate) a: Matrix,
    pub(crate) b: Vector,
    /// The solver stops when the norm of the residual is this share of that of `b`.
    pub(crate) tolerance: GUniform<f32>,
}

#[derive(Clone, Copy, GLayout)]
struct Product {
    a: Matrix,
    x: Vector,
    ax: Vector,
}

/// Updates `y` from `x` and a factor.
#[derive(Clone, Copy, GLayout)]
struct Update {
    y: Vector,
    factor: Scalar,
    x: Vector,
}

#[derive(Clone, Copy, GLayout)]
struct Test {
    rr: Scalar,
    bb: Scalar,
    tolerance: GUniform<f32>,
    done: GBuffer<u32>,
}

const ROW_TIMES_VECTOR: &str = "
    var sum = 0.0;
    for (var k = a_offsets[i]; k < a_offsets[i + 1u]; k++) {
        sum += a_values[k] * x[a_columns[k]];
    }
    ax[i] = sum;";

fn dot(graph: &mut Graph<'_>, a: Vector, b: Vector) -> Result<Scalar> {
    let products = graph.map2(a, b, "x * y")?;
    graph.add(reduce::sum(), products)
}

/// From a system to its solution `x`, in at most `max_iterations`.
pub(crate) fn solver(max_iterations: u32) -> Result<GExecution<(), System, Vector>> {
    let multiply = GProgram::<(), Product>::each("multiply", |l| l.ax, ROW_TIMES_VECTOR)?;
    let update = |name, body| GProgram::<(), Update>::each(name, |l| l.y, body);
    let add = update("add", "y[i] += factor[0] * x[i];")?;
    let subtract = update("subtract", "y[i] -= factor[0] * x[i];")?;
    let turn = update("turn", "y[i] = x[i] + factor[0] * y[i];")?;
    let is_small = "done[i] = u32(rr[0] <= tolerance * tolerance * bb[0]);";
    let test = GProgram::<(), Test>::each("test", |l| l.done, is_small)?;

    Ok(GExecution::build(move |graph, _, System { a, b, tolerance }| {
        // The solution starts as zero, so the residual `r` and the direction `p` start as `b`.
        let (x, r, p) = (graph.transient(b)?, graph.transient(b)?, graph.transient(b)?);
        graph.copy(b, r)?;
        graph.copy(b, p)?;
        let (bb, rr, done) = (dot(graph, b, b)?, dot(graph, r, r)?, graph.transient(1)?);
        graph.add(&test, Test { rr, bb, tolerance, done })?;

        // An iteration takes the residual's squared norm, and gives the next one.
        let iteration = |graph: &mut Graph<'_>, rr: Scalar| {
            let ap = graph.transient(b)?;
            graph.add(&multiply, Product { a, x: p, ax: ap })?;
            let pap = dot(graph, p, ap)?;
            let alpha = graph.map2(rr, pap, "x / y")?;
            graph.add(&add, Update { y: x, factor: alpha, x: p })?;
            graph.add(&subtract, Update { y: r, factor: alpha, x: ap })?;
            let next_rr = dot(graph, r, r)?;
            let beta = graph.map2(next_rr, rr, "x / y")?;
            graph.add(&turn, Update { y: p, factor: beta, x: r })?;
            graph.add(&test, Test { rr: next_rr, bb, tolerance, done })?;
            Ok(next_rr)
        };
        graph.repeat_until(max_iterations, rr, |_| done, iteration)?;
        Ok(x)
    }))
}
