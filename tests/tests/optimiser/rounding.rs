//! Random arithmetic within one program, which a driver may contract and reorder. It should do so in the same
//! way wherever the optimiser puts the program. `GEXEC_SEEDS=A..B` chooses the seeds. Of the first 280,
//! 7, 100, 187 and 235 fail on an NVIDIA H200.

use gexec::prelude::*;
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Result};
use gexec_tests::{as_if_large, counted, fast, read, seeds, unoptimised};

use crate::common::*;

#[gexec::element]
struct Settings {
    scale: [f32; 2],
    offset: f32,
    count: u32,
}

#[derive(Clone, Copy, GLayout)]
struct Operands {
    a: Floats,
    b: Floats,
    c: Floats,
    table: Floats,
    u: GUniform<Settings>,
}

const OF_THE_ITEM: [&str; 7] = ["a[i]", "a[i]", "b[i]", "b[i]", "c[i]", "x", "table[i % 7u]"];
const OF_ALL_ITEMS: [&str; 9] = [
    "u.scale.x",
    "u.scale[1]",
    "u.offset",
    "table[0]",
    "f32(u.count)",
    "f32(loop_iteration() + 3u)",
    "f32(table_len())",
    "0.37",
    "1.3",
];

fn expression(rng: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 || rng.usize(..8) == 0 {
        let leaves: &[&str] = if rng.bool() { &OF_THE_ITEM } else { &OF_ALL_ITEMS };
        return leaves[rng.usize(..leaves.len())].to_owned();
    }
    let operator = ["+", "+", "-", "*", "*", "*"][rng.usize(..6)];
    format!("({} {operator} {})", expression(rng, depth - 1), expression(rng, depth - 1))
}

fn body(rng: &mut fastrand::Rng) -> String {
    let count = rng.u32(1..=3);
    let statement = |_| {
        let (operator, depth) = (["=", "+=", "*="][rng.usize(..3)], rng.u32(1..=4 - count));
        format!(" c[i] {operator} {};", expression(rng, depth))
    };
    "let x = b[i];".to_owned() + &String::from_iter((0..count).map(statement))
}

/// Where the optimiser puts a program.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Chain,
    ChainOverCountedItems,
    Reduction,
    LoopInOneWorkgroup,
}

fn bits(body: &str, setting: Setting, options: &CompileOptions) -> Result<Vec<u32>> {
    let region = &mut GBufferRegion::new(fast());
    let len = if setting == Setting::LoopInOneWorkgroup { 1500 } else { 9001 };
    let rng = &mut fastrand::Rng::with_seed(1);
    let [a, b, c, table] =
        [len, len, len, 7].map(|len| Vec::from_iter((0..len).map(|_| rng.f32())));
    let is_counted = setting == Setting::ChainOverCountedItems;
    let operands = Operands {
        a: if is_counted { counted(region, &a, 6)? } else { region.upload(&a)? },
        b: region.upload(&b)?,
        c: region.upload(&c)?,
        table: region.upload(&table)?,
        u: region.uniform(Settings { scale: [0.7312, 1.1734], offset: 0.3919, count: 3 })?,
    };
    let program = GProgram::<(), Operands>::each("random", |operands| operands.a, body)?;
    let tame = GProgram::<(), Operands>::each("tame", |l| l.a, "c[i] = fract(c[i]) + 0.5;")?;
    let execution = GExecution::<(), Operands>::build(move |graph, _, operands| {
        let turns = if setting == Setting::LoopInOneWorkgroup { 12 } else { 2 };
        graph.repeat(turns, (), |graph, ()| {
            graph.add(&program, operands).and_then(|_| graph.add(&tame, operands)).map(drop)
        })?;
        let products = graph.transient(operands.a)?;
        graph.add(&program, Operands { b: operands.c, c: products, ..operands })?;
        let is_reduced = setting == Setting::Reduction;
        Ok((products, if is_reduced { graph.add(reduce::max(), products)? } else { products }))
    });
    let mut plan = execution.compile_with(region, &(), operands, options)?;
    plan.run(region)?;
    Ok([read(region, operands.c.cast())?, read(region, plan.output().0.cast())?].concat())
}

#[test]
fn a_program_rounds_as_it_does_alone() -> Result<()> {
    let mut different = Vec::new();
    for seed in seeds(0..6) {
        let body = body(&mut fastrand::Rng::with_seed(seed));
        let large = if seed % 2 == 0 { as_if_large() } else { as_if_large().many_items(0) };
        for (setting, options) in [
            (Setting::Chain, large.clone()),
            (Setting::ChainOverCountedItems, large.clone()),
            (Setting::Reduction, large),
            (Setting::LoopInOneWorkgroup, CompileOptions::default()),
        ] {
            if bits(&body, setting, &options)? != bits(&body, setting, &unoptimised())? {
                different.push(format!("seed {seed}, {setting:?}: {body}"));
            }
        }
    }
    assert!(different.is_empty(), "these round differently:\n{}", different.join("\n"));
    Ok(())
}

/// Its numbers are small and whole, so no order of operations rounds them.
#[test]
fn reads_can_be_hidden_in_any_place_of_a_program() -> Result<()> {
    #[gexec::element]
    struct Body {
        position: [f32; 2],
        settings: Settings,
    }
    #[derive(Clone, Copy, GLayout)]
    struct Scene {
        before: GBuffer<Body>,
        after: GBuffer<Body>,
        c: Floats,
        table: Floats,
        u: GUniform<Settings>,
    }
    let helpers = "fn item_count() -> f32 { return u.offset; }
        fn twice(index: u32) -> f32 { return table[index] + table[u.count]; }";
    let body = "
        after[i] = before[i];
        after[i].position += before[i].position * u.scale.yx;
        after[i].position.x *= after[i].settings.scale[u.count - 2u];
        after[i].position[1] -= item_count();
        (c[i]) = after[i].position.y;
        (c[i]) += twice(1u);
        for (c[i] *= 2.0; c[i] < 40.0; c[i] += u.offset) { after[i].settings.offset += 1.0; }
        if c[i] >= u.offset && (1u & u.count) == 1u { c[i] -= f32(loop_iteration() + table_len()); }
        let settings = &u;
        switch u.count { case 3u { c[i] += (*settings).offset + after[i].settings.offset; } default {} }
        _ = u.offset;
        c[i] += after[i].position.x;
    ";
    let program = GProgram::<(), Scene>::builder("forms").over(|_, scene| scene.c);
    let program = program.helpers(helpers).each(body)?;
    let make = "Body(vec2(x, 1.0), Settings(vec2(2.0, 3.0), x, 0u))";
    let execution = GExecution::<(), _>::build(move |graph, _, (input, table, u)| {
        let before = graph.add(stage::<f32, Body>("make", make), input)?;
        let (after, c) = (graph.uninit(input)?, graph.uninit(input)?);
        Ok(graph.add(&program, Scene { before, after, c, table, u })?.c)
    });
    let region = &mut GBufferRegion::new(fast());
    let input = region.upload(&Vec::from_iter((0..9001).map(|i| (i % 13) as f32)))?;
    let u = region.uniform(Settings { scale: [2.0, 5.0], offset: 4.0, count: 3 })?;
    let layout = (input, region.upload(&[1.0, 2.0, 3.0, 4.0])?, u);
    let mut plain = execution.compile_with(region, &(), layout, &unoptimised())?;
    plain.run(region)?;
    for options in [as_on_a_gpu(), as_on_a_gpu().keep_reads_apart()] {
        let mut plan = execution.compile_with(region, &(), layout, &options)?;
        plan.run(region)?;
        assert_explains(&plan, "fused with `make`");
        assert_eq!(read(region, plan.output())?, read(region, plain.output())?);
    }
    Ok(())
}
