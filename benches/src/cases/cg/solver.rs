//! Conjugate gradients as a user writes them: one program for each line of the textbook.

use gexec::Result;
use gexec::prelude::*;

pub(super) type Vector = GBuffer<f32>;

/// A sparse matrix in compressed rows.
#[derive(Clone, Copy, GLayout)]
pub(super) struct Matrix {
    pub(super) values: Vector,
    pub(super) columns: GBuffer<u32>,
    pub(super) offsets: GBuffer<u32>,
}

/// The matrix, the right-hand side, and the relative residual at which to stop.
pub(super) type System = (Matrix, Vector, GUniform<f32>);

#[derive(Clone, Copy, GLayout)]
struct Product {
    a: Matrix,
    x: Vector,
    y: Vector,
}

/// Updates `y` from `x`, with the factor `num[0] / den[0]`.
#[derive(Clone, Copy, GLayout)]
struct Update {
    y: Vector,
    x: Vector,
    num: Vector,
    den: Vector,
}

#[derive(Clone, Copy, GLayout)]
struct Test {
    rr: Vector,
    bb: Vector,
    tol: GUniform<f32>,
    done: GBuffer<u32>,
}

fn dot(graph: &mut Graph<'_>, a: Vector, b: Vector) -> Result<Vector> {
    let products = graph.map2::<f32>(a, b, "x * y")?;
    graph.add(reduce::sum(), products)
}

/// How the solver multiplies a vector by the matrix.
#[derive(Clone, Copy)]
pub(super) enum Multiply {
    /// With a program of its own, in which an invocation takes a row.
    ByRows,
    /// With stock programs, as the manual does.
    ByStock,
}

fn stock_product(graph: &mut Graph<'_>, a: Matrix, x: Vector) -> Result<Vector> {
    let factors = graph.add(gather(), (x, a.columns))?;
    let products = graph.map2::<f32>(a.values, factors, "x * y")?;
    graph.add(segmented::sum().reduce_by_offsets(), (products, a.offsets))
}

/// Solves the system in at most `max` iterations.
pub(super) fn solver(max: u32, multiply: Multiply) -> Result<GExecution<(), System, Vector>> {
    let row = "var s = 0.0;
        for (var k = a_offsets[i]; k < a_offsets[i + 1u]; k++) { s += a_values[k] * x[a_columns[k]]; }
        y[i] = s;";
    let spmv = GProgram::<(), Product>::each("spmv", |l| l.y, row)?;
    let update = |name, body| GProgram::<(), Update>::each(name, |l| l.y, body);
    let axpy = update("axpy", "y[i] += num[0] / den[0] * x[i];")?;
    let axmy = update("axmy", "y[i] -= num[0] / den[0] * x[i];")?;
    let xpay = update("xpay", "y[i] = x[i] + num[0] / den[0] * y[i];")?;
    let is_small = "done[i] = u32(rr[0] <= tol * tol * bb[0]);";
    let test = GProgram::<(), Test>::each("test", |l| l.done, is_small)?;
    Ok(GExecution::build(move |graph, _, (a, b, tol): System| {
        let (x, r, p) = (graph.transient(b)?, graph.transient(b)?, graph.transient(b)?);
        let done = graph.transient::<u32>(1)?;
        graph.copy(b, r)?;
        graph.copy(b, p)?;
        let (bb, rr) = (dot(graph, b, b)?, dot(graph, r, r)?);
        let iteration = |graph: &mut Graph<'_>, rr| {
            let ap = match multiply {
                Multiply::ByRows => {
                    let y = graph.transient(b)?;
                    graph.add(&spmv, Product { a, x: p, y })?.y
                }
                Multiply::ByStock => stock_product(graph, a, p)?,
            };
            let pap = dot(graph, p, ap)?;
            graph.add(&axpy, Update { y: x, x: p, num: rr, den: pap })?;
            graph.add(&axmy, Update { y: r, x: ap, num: rr, den: pap })?;
            let next = dot(graph, r, r)?;
            graph.add(&xpay, Update { y: p, x: r, num: next, den: rr })?;
            graph.add(&test, Test { rr: next, bb, tol, done })?;
            Ok(next)
        };
        graph.repeat_until(max, rr, |_| done, iteration)?;
        Ok(x)
    }))
}
