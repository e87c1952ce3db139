//! Tiny work and whole loops in one workgroup, and the dispatches of larger loops.

use gexec::prelude::*;
use gexec::{CompileOptions, Result};
use gexec_tests::{assert_same, fast, on_both_paths, read, run, uses_fxc};

use crate::common::*;

fn rotate(name: &str, addend: &str) -> Result<GExecution<(), Io<u32, u32>>> {
    let body = format!("output[i] = input[(i + 1u) % input_len()] + {addend};");
    let step = GProgram::<(), Io<u32, u32>>::each(name, |io| io.input, &body)?;
    Ok(step.map(|io| Io { input: io.output, output: io.input }))
}

#[test]
fn a_thousand_dependent_steps_are_a_few_dispatches() {
    on_both_paths(|region| {
        let start = Vec::from_iter(0..2000_u32);
        let io = Io { input: region.upload(&start)?, output: region.buffer(2000)? };
        let (plan, _) = run(region, rotate("step", "loop_iteration()")?.repeat(|_| 1000), io)?;
        assert!(plan.stats().dispatches <= 3, "{}", plan.explain());
        assert_explains(&plan, "its whole loop runs in one workgroup");
        let expected = Vec::from_iter((0..2000).map(|i| (i + 1000) % 2000 + 999 * 500));
        assert_same(&read(region, io.input)?, &expected, "steps");
        Ok(())
    });
}

#[test]
fn one_workgroup_reaches_each_item_once_at_any_length() {
    on_both_paths(|region| {
        let body = "output[i] += input[(i + 1u) % input_len()];";
        let add_next = GProgram::<(), Io<u32, u32>>::each("add_next", |io| io.input, body)?;
        let steps = add_next.map(|io| Io { input: io.output, output: io.input }).repeat(|_| 2);
        let total = steps.map(|io| io.input).then(reduce::sum());
        for capacity in [1000, 2048, 4096] {
            let io = Io { input: region.counted(capacity)?, output: region.counted(capacity)? };
            let mut plan = total.compile_with(region, &(), io, &as_on_a_gpu())?;
            for len in [0, 1, 257, capacity / 2 + 3, capacity - 1, capacity] {
                let start = Vec::from_iter(0..len as u32);
                region.write(io.input, &start)?;
                region.write(io.output, &vec![0; len])?;
                plan.run(region)?;
                let expected = Vec::from_iter((0..len).map(|i| start[i] + start[(i + 2) % len]));
                assert_same(&read(region, io.input)?, &expected, plan.explain());
                assert_eq!(read(region, plan.output())?, [expected.iter().sum::<u32>()]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_loop_that_lavapipe_would_cut_short_is_right() {
    on_both_paths(|region| {
        let io = Io { input: region.buffer(2000)?, output: region.buffer(2000)? };
        run(region, rotate("step", "1u")?.repeat(|_| 40_000), io)?;
        assert_same(&read(region, io.input)?, &[40_000; 2000], "steps");

        let body = "for (var k = 0u; k < 40000u + (data[i] >> 31u); k++) { data[i] += 1u; }";
        let count = GProgram::<(), Words>::each("count", |data| *data, body)?;
        let data = region.buffer::<u32>(3)?;
        run(region, count.clone().then(count), data)?;
        assert_eq!(read(region, data)?, [80_000; 3]);
        Ok(())
    });
}

#[test]
fn a_small_program_with_costly_loops_keeps_its_workgroups() {
    on_both_paths(|region| {
        let body = "for (var j = 0u; j < input_len(); j++) { output[i] += input[j] * input[i]; }";
        let pairs = GProgram::<(), Io>::each("pairs", |io| io.input, body)?;
        let steps = pairs.map(|io| Io { input: io.output, output: io.input }).repeat(|_| 8);
        let io = Io { input: region.buffer(2000)?, output: region.buffer(2000)? };
        assert_dispatches(&steps.compile_with(region, &(), io, &as_on_a_gpu())?, 8);
        Ok(())
    });
}

#[derive(Clone, Copy, GLayout)]
struct Matrix {
    values: Floats,
    columns: Words,
    offsets: Words,
}

#[derive(Clone, Copy, GLayout)]
struct Product {
    a: Matrix,
    x: Floats,
    y: Floats,
}

#[derive(Clone, Copy, GLayout)]
struct Update {
    y: Floats,
    x: Floats,
    num: Floats,
    den: Floats,
}

fn dot(graph: &mut Graph<'_>, a: Floats, b: Floats) -> Result<Floats> {
    let products = graph.map2::<f32>(a, b, "x * y")?;
    graph.add(reduce::sum(), products)
}

/// Solves `a x = b` by conjugate gradients, in at most `most` iterations.
fn conjugate_gradients(most: u32) -> Result<GExecution<(), (Matrix, Floats), Floats>> {
    let row = "var s = 0.0;
        for (var k = a_offsets[i]; k < a_offsets[i + 1u]; k++) { s += a_values[k] * x[a_columns[k]]; }
        y[i] = s;";
    let multiply = GProgram::<(), Product>::each("multiply", |l| l.y, row)?;
    let update = |name, body| GProgram::<(), Update>::each(name, |l| l.y, body);
    let add = update("add", "y[i] += num[0] / den[0] * x[i];")?;
    let subtract = update("subtract", "y[i] -= num[0] / den[0] * x[i];")?;
    let turn = update("turn", "y[i] = x[i] + num[0] / den[0] * y[i];")?;
    let test = GProgram::<(), Io<f32, u32>>::each(
        "test",
        |l| l.output,
        "output[i] = u32(input[0] < 1e-6);",
    )?;
    Ok(GExecution::build(move |g, _, (a, b): (Matrix, Floats)| {
        let (x, r, p, done) =
            (g.transient(b)?, g.transient(b)?, g.transient(b)?, g.transient::<u32>(1)?);
        g.copy(b, r)?;
        g.copy(b, p)?;
        let rr = dot(g, r, r)?;
        g.repeat_until(
            most,
            rr,
            |_| done,
            |g, rr| {
                let y = g.transient(b)?;
                let ap = g.add(&multiply, Product { a, x: p, y })?.y;
                let pap = dot(g, p, ap)?;
                g.add(&add, Update { y: x, x: p, num: rr, den: pap })?;
                g.add(&subtract, Update { y: r, x: ap, num: rr, den: pap })?;
                let next = dot(g, r, r)?;
                g.add(&turn, Update { y: p, x: r, num: next, den: rr })?;
                g.add(&test, Io { input: next, output: done })?;
                Ok(next)
            },
        )?;
        Ok(x)
    }))
}

/// Solves a tridiagonal system of `n` unknowns, checks the solution, and gives the plan.
fn solve(n: usize, most: u32, options: &CompileOptions) -> Result<GPlan<Floats>> {
    let row = |i: usize| {
        [(i.wrapping_sub(1), -1.0), (i, 3.0), (i + 1, -1.0)]
            .into_iter()
            .filter(move |&(j, _)| j < n)
    };
    let (columns, values): (Vec<u32>, Vec<f32>) =
        (0..n).flat_map(row).map(|(j, v)| (j as u32, v)).unzip();
    let offsets =
        Vec::from_iter((0..=n).map(|i| (3 * i).saturating_sub(1).min(values.len()) as u32));
    let (region, b) = (&mut GBufferRegion::new(fast()), floats(n));
    let a = Matrix {
        values: region.upload(&values)?,
        columns: region.upload(&columns)?,
        offsets: region.upload(&offsets)?,
    };
    let layout = (a, region.upload(&b)?);
    let mut plan = conjugate_gradients(most)?.compile_with(region, &(), layout, options)?;
    assert!(plan.run(region)?.wait()?.finished());
    let x = read(region, plan.output())?;
    assert!((0..n).all(|i| (row(i).map(|(j, v)| v * x[j]).sum::<f32>() - b[i]).abs() < 1e-2));
    Ok(plan)
}

#[test]
fn small_conjugate_gradients_run_in_one_workgroup() -> Result<()> {
    let plan = solve(4096, 2000, &as_on_a_gpu())?;
    assert!(plan.stats().dispatches <= 6 || uses_fxc(fast()), "{}", plan.explain());
    solve(4096, 30, &CompileOptions::default()).map(drop)
}

#[test]
fn larger_conjugate_gradients_take_six_dispatches_an_iteration() -> Result<()> {
    let [shorter, longer] = [30, 31].map(|most| solve(20_000, most, &as_on_a_gpu()));
    assert_dispatches(&longer?, shorter?.stats().dispatches + 6);
    Ok(())
}
