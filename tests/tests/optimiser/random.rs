//! Random pipelines of floats and stock programs, whose results must have the same bits with and
//! without the optimiser. `GEXEC_SEEDS=A..B` chooses the seeds.

use gexec::prelude::*;
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Report, Result};
use gexec_tests::{
    as_if_large, assert_same, baseline, counted, fast, read, seeds, small, unoptimised,
};

use crate::common::*;

#[derive(Clone, Copy, GLayout)]
struct Operands {
    a: Floats,
    b: Floats,
    c: Floats,
}

/// Programs over `c`, which may read all of `a` and the first items of `b`. Their results stay finite.
const BODIES: [&str; 10] = [
    "c[i] = a[i] * 0.9;",
    "c[i] = fract(a[i] + 0.3);",
    "c[i] = fract(c[i] + a[i] * 0.7);",
    "if a[i] > 0.5 { return; } c[i] = a[i] * a[i];",
    "c[i] = a[(i + 1u) % a_len()] * 0.6;",
    "if b_len() > 0u { c[i] = a[i] * b[0]; } else { c[i] = 0.25; }",
    "let p = &c[i]; *p = fract(*p * 1.7 + a[i]);",
    "c[i] = fract(a[i] + f32(loop_iteration()) * 0.1 + f32(item_count() % 7u) * 0.01);",
    "if i < b_len() { c[i] = fract(b[i] - a[i]); }",
    "c[i] = fract(f32(i) * 0.37);",
];

struct Generator {
    rng: fastrand::Rng,
    /// Families of buffers. Those of one family have the same length.
    families: Vec<Vec<Floats>>,
}

impl Generator {
    /// The latest buffer of a family half of the time, so that chains are common.
    fn pick(&mut self, family: usize) -> Floats {
        let buffers = &self.families[family];
        buffers[if self.rng.bool() { buffers.len() - 1 } else { self.rng.usize(..buffers.len()) }]
    }

    fn family(&mut self) -> usize {
        if self.rng.bool() { 0 } else { self.rng.usize(..self.families.len()) }
    }

    fn steps(&mut self, graph: &mut Graph<'_>, count: usize, depth: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.step(graph, depth))
    }

    fn step(&mut self, graph: &mut Graph<'_>, depth: usize) -> Result<()> {
        let family = self.family();
        let a = self.pick(family);
        let (to_words, to_floats) = (
            stage::<f32, u32>("words", "u32(abs(x) * 200.0)"),
            stage("floats", "f32(x % 256u) / 256.0"),
        );
        let through =
            |stock: GExecution<(), Words>| to_words.clone().then(stock).then(to_floats.clone());
        let (result, is_as_long) = match self.rng.usize(..if depth < 2 { 24 } else { 21 }) {
            0..9 => (self.program(graph, family, a)?, true),
            9 => (graph.map2(a, self.pick(family), "x * y")?, true),
            10 => {
                let copy = graph.transient(a)?;
                (graph.copy(a, copy).map(|()| copy)?, true)
            }
            11 => {
                let filled = graph.transient(a)?;
                (graph.fill(filled, 0.125).map(|()| filled)?, true)
            }
            12 => {
                (graph.add(scan::inclusive().then(stage("fraction", "fract(x * 0.3)")), a)?, true)
            }
            13 => (graph.add(through(scan::exclusive()), a)?, true),
            14 => (graph.add(reduce::max().then(stage("finite", "max(x, 0.0)")), a)?, false),
            15 => (graph.add(through(reduce::sum()), a)?, false),
            16 => (graph.add(compact("x > 0.2"), a)?, false),
            17 => (graph.add(through(compact("x > 40u").then(reduce::sum())), a)?, false),
            18 => (graph.add(through(histogram::by_index(64)), a)?, false),
            19 => {
                let indices = graph.add(&to_words, a)?;
                let items = self.family();
                (graph.add(gather(), (self.pick(items), indices))?, true)
            }
            20 => {
                let pairs = stage::<f32, [f32; 2]>("pair", "vec2(x * 0.3, x * x)");
                (graph.add(pairs.then(stage("unpair", "x.x + x.y * 0.5")), a)?, true)
            }
            _ => return self.block(graph, a, depth),
        };
        match is_as_long {
            true => self.families[family].push(result),
            false => self.families.push(vec![result]),
        }
        Ok(())
    }

    /// An `each` program that writes a new buffer, or an old one that is not the input.
    fn program(&mut self, graph: &mut Graph<'_>, family: usize, a: Floats) -> Result<Floats> {
        let (other, old) = (self.family(), self.pick(family));
        let (b, body) = (self.pick(other), BODIES[self.rng.usize(..BODIES.len())]);
        let is_free = ![a, b, self.families[0][0]].contains(&old);
        let c = if is_free && self.rng.bool() { old } else { graph.transient(a)? };
        let program = GProgram::<(), Operands>::each("each", |operands| operands.c, body)?;
        Ok(graph.add(program, Operands { a, b, c })?.c)
    }

    /// A gate or a loop that carries a copy of `a`.
    fn block(&mut self, graph: &mut Graph<'_>, a: Floats, depth: usize) -> Result<()> {
        let state = graph.transient(a)?;
        graph.copy(a, state)?;
        let flag =
            graph.add(stage::<f32, u32>("bit", "u32(x > 0.9)").then(reduce::max()), state)?;
        let (seed, count, outer) = (self.rng.u64(..), self.rng.usize(1..4), self.families.clone());
        let family = outer.iter().position(|buffers| buffers.contains(&a)).expect("it was picked");
        let body = |graph: &mut Graph<'_>, state| {
            let mut inner = Self { rng: fastrand::Rng::with_seed(seed), families: outer.clone() };
            inner.families[family].push(state);
            if inner.rng.usize(..3) == 0 {
                let stir = "data[i] = fract(data[i] * 1.3 + f32(loop_iteration()) * 0.1);";
                let stir = GProgram::<(), Floats>::each("stir", |data| *data, stir)?;
                graph.repeat(inner.rng.u32(2..12), state, |graph, data| graph.add(&stir, data))?;
            }
            inner.steps(graph, count, depth + 1)?;
            let last = *inner.families[family].last().expect("the state is there");
            graph.add(stage("next", "fract(x + 0.21)"), last)
        };
        match self.rng.usize(..3) {
            0 => graph.when(flag, state, body)?,
            1 => graph.repeat(self.rng.u32(2..12), state, body)?,
            _ => {
                graph.clear(flag)?;
                graph.repeat_until(
                    self.rng.u32(2..12),
                    state,
                    |_| flag,
                    |graph, state| {
                        let (next, test) = (
                            body(graph, state)?,
                            "output[0] = u32(input_len() > 0u && input[0] > 0.8);",
                        );
                        graph.add(
                            GProgram::<(), Io<f32, u32>>::each("test", |_| 1, test)?,
                            Io { input: next, output: flag },
                        )?;
                        Ok(next)
                    },
                )?
            }
        };
        self.families[family].push(state);
        Ok(())
    }
}

fn pipeline(seed: u64) -> GExecution<(), Floats, Vec<Floats>> {
    GExecution::build(move |graph, _, input| {
        let mut generator =
            Generator { rng: fastrand::Rng::with_seed(seed), families: vec![vec![input]] };
        generator.steps(graph, 7, 0)?;
        let lasts = generator.families.iter().filter_map(|family| family.last().copied());
        let mut results = Vec::from_iter(lasts);
        results.retain(|_| generator.rng.usize(..4) > 0);
        results.push(generator.pick(0));
        Ok(results)
    })
}

/// Does one run, in slices of this many dispatches if there is a number.
fn finish(
    plan: &mut GPlan<Vec<Floats>>,
    region: &mut GBufferRegion,
    slice: Option<usize>,
) -> Result<Report> {
    let Some(dispatches) = slice else { return plan.run(region)?.wait() };
    let mut run = plan.run_in_slices(region, dispatches)?;
    loop {
        if let Some(report) = run.advance(plan, region, dispatches)? {
            return Ok(report);
        }
        std::thread::yield_now();
    }
}

fn compare(seed: u64) -> Result<usize> {
    let rng = &mut fastrand::Rng::with_seed(!seed);
    let region = &mut GBufferRegion::new([fast(), baseline(), fast(), small()][rng.usize(..4)]);
    let data = floats([3, 700, 2047, 9001, 9001, LARGE][rng.usize(..6)]);
    let input = if rng.bool() { region.upload(&data)? } else { counted(region, &data, 6)? };
    let options = if rng.usize(..4) == 0 { as_if_large() } else { CompileOptions::default() };
    let options = if rng.bool() { options.many_items(0) } else { options };
    let mut plain = match pipeline(seed).compile_with(region, &(), input, &unoptimised()) {
        // The small device cannot bind all that some programs need.
        Err(gexec::Error::Limit { .. }) => return Ok(0),
        other => other?,
    };
    let mut plan = pipeline(seed).compile_with(region, &(), input, &options)?;
    for len in [data.len(), rng.usize(..data.len()), 0] {
        region.write(input, &data[..len])?;
        let slice = rng.bool().then(|| rng.usize(1..6));
        let reports = [plain.run(region)?.wait()?, finish(&mut plan, region, slice)?];
        assert_eq!(reports[0].loops(), reports[1].loops(), "seed {seed}");
        for (index, (expected, found)) in plain.output().into_iter().zip(plan.output()).enumerate()
        {
            let case = format_args!("{}\nseed {seed}, {len} items, result {index}", plan.explain());
            assert_same(&read(region, found.cast::<u32>())?, &read(region, expected.cast())?, case);
        }
    }
    Ok(plan.stats().merged)
}

#[test]
fn random_pipelines_have_the_same_bits_with_and_without_the_optimiser() {
    let merged = seeds(0..16).map(|seed| {
        println!("seed {seed}");
        compare(seed).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
    });
    assert!(merged.sum::<usize>() > 0);
}
