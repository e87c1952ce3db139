//! A fused map and its consumer keep their own names and their own structs.

use gexec::Result;
use gexec::histogram::Histogram;
use gexec::prelude::*;
use gexec_tests::*;

use crate::Words;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
struct Hit {
    t: u32,
    id: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable, GStruct)]
struct Pair {
    hits: [Hit; 2],
}

const HITS: [Hit; 2] = [Hit { t: 100, id: 1 }, Hit { t: 200, id: 2 }];

fn consumer<T: GStruct>(helpers: &str, body: &str) -> GProgram<(), (GBuffer<T>, Words)> {
    let builder = GProgram::<(), (GBuffer<T>, Words)>::builder("consumer").over(|_, l| l.0);
    builder.helpers(helpers).each(body).unwrap()
}

/// Passes [`HITS`] through the `fused` maps that `maps` adds, and then through `consumer`. Checks
/// that it gives `expected`, both with the maps fused and with the last one written out.
#[track_caller]
fn assert_fuses<T: GStruct>(
    fused: usize,
    maps: impl Fn(&mut Graph<'_>, GBuffer<Hit>) -> Result<GBuffer<T>> + Copy + Send + Sync + 'static,
    consumer: &GProgram<(), (GBuffer<T>, Words)>,
    expected: [u32; 2],
) -> Result<()> {
    for materializes in [true, false] {
        let consumer = consumer.clone();
        let pipeline = GExecution::<(), GBuffer<Hit>>::build(move |graph, _, hits| {
            let (mapped, output) = (maps(graph, hits)?, graph.transient(hits)?);
            if materializes {
                graph.materialize(mapped)?;
            }
            Ok(graph.add(&consumer, (mapped, output))?.1)
        });
        let region = &mut GBufferRegion::new(baseline());
        let hits = region.upload(&HITS)?;
        let (plan, _) = run(region, pipeline, hits)?;
        let found = (read(region, plan.output())?, plan.stats().fused);
        assert_eq!(found, (expected.to_vec(), fused - usize::from(materializes)));
    }
    Ok(())
}

#[test]
fn a_consumers_struct_does_not_capture_the_maps() -> Result<()> {
    let own = consumer("struct Hit { id: u32, t: u32 }", "_1[i] = Hit(_0[i], 0u).id;");
    assert_fuses(1, |graph, hits| graph.map::<u32>(hits, "x.id"), &own, [1, 2])?;
    let function = consumer("fn Hit(a: u32) -> u32 { return a + 1u; }", "_1[i] = Hit(_0[i]);");
    assert_fuses(1, |graph, hits| graph.map::<u32>(hits, "x.id"), &function, [2, 3])
}

#[test]
fn two_rust_structs_of_one_name_stay_apart() -> Result<()> {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, GStruct)]
    #[gexec(rename = "Hit")]
    struct Other {
        id: u32,
    }
    let maps = |graph: &mut Graph<'_>, hits| {
        let ids = graph.map::<u32>(hits, "x.id")?;
        graph.map::<Other>(ids, "Hit(x * 3u)")
    };
    assert_fuses(2, maps, &consumer("", "_1[i] = _0[i].id;"), [3, 6])
}

#[test]
fn items_are_converted_between_structs_that_stand_in_for_one_rust_type() -> Result<()> {
    let generated = |graph: &mut Graph<'_>, hits| graph.map::<Pair>(hits, "Pair(array(x, x))");
    let own = |graph: &mut Graph<'_>, hits| {
        let swapped = Expression::new("Pair(array(x, Hit(x.far + 1u, x.which)))");
        graph.map::<Pair>(hits, swapped.helpers("struct Hit { far: u32, which: u32 }"))
    };
    let plain = consumer("", "_1[i] = _0[i].hits[1].t + _0[i].hits[0].id;");
    let renaming = consumer(
        "alias Hit = Both; struct Both { a: u32, b: u32 }",
        "_1[i] = _0[i].hits[1].a + _0_load4(0u)[i].hits[0].b;",
    );
    assert_fuses(1, generated, &plain, [101, 202])?;
    assert_fuses(1, generated, &renaming, [101, 202])?;
    assert_fuses(1, own, &plain, [102, 203])?;
    assert_fuses(1, own, &renaming, [102, 203])
}

#[test]
fn a_stand_in_may_spell_its_members_in_any_way() -> Result<()> {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable, GStruct)]
    struct Row {
        cells: [u32; 4],
    }
    let aliased = "alias Cell = u32; alias Cells = array<Cell, 4>; struct Row { cells: Cells }";
    let generated = |graph: &mut Graph<'_>, hits| graph.map::<Row>(hits, "Row(vec4(x.t) + x.id)");
    let own = move |graph: &mut Graph<'_>, hits| {
        graph.map::<Row>(hits, Expression::new("Row(Cells(0, x.t + x.id, 0, 0))").helpers(aliased))
    };
    for helpers in ["", aliased] {
        let consumer = consumer(helpers, "_1[i] = _0[i].cells[1];");
        assert_fuses(1, generated, &consumer, [101, 202])?;
        assert_fuses(1, own, &consumer, [101, 202])?;
    }
    Ok(())
}

#[test]
fn each_map_has_its_own_helpers_and_uniforms() -> Result<()> {
    let maps = |graph: &mut Graph<'_>, hits| {
        let mut items = graph.map::<u32>(hits, "x.id")?;
        for (operator, k) in [("*", 10_u32), ("+", 5), ("+", 2)] {
            let helper = format!("fn apply(a: u32) -> u32 {{ return a {operator} k; }}");
            let map = Expression::new("apply(x)").helpers(&helper).uniform("k", graph.uniform(k)?);
            items = graph.map(items, map)?;
        }
        Ok(items)
    };
    let helpers = "const k = 100u; fn apply(a: u32) -> u32 { return a + k; }";
    assert_fuses(4, maps, &consumer(helpers, "_1[i] = apply(_0[i]);"), [117, 127])
}

#[test]
fn built_ins_keep_their_meaning_on_both_sides() -> Result<()> {
    let maps = |graph: &mut Graph<'_>, hits| {
        let own_min = "fn min(a: u32, b: u32) -> u32 { return a + b; }";
        let map = Expression::new("min(max(x.id, 2u), vec2u(10u).y)").helpers(own_min);
        graph.map::<u32>(hits, map)
    };
    let helpers = "alias vec2u = f32; fn max(a: u32, b: u32) -> u32 { return a * b; }";
    let body = "let u32 = 2u; _1[i] = max(min(_0[i], 50u), u32);";
    assert_fuses(1, maps, &consumer(helpers, body), [24, 24])
}

#[test]
fn a_local_may_be_named_like_the_fused_field() -> Result<()> {
    let helpers = "fn second(_0: vec2u) -> u32 { return _0[1]; }";
    let consumer = consumer(helpers, "let _0 = vec2(0u, _0[i]); _1[i] = second(_0) + _0[0];");
    assert_fuses(1, |graph, hits| graph.map::<u32>(hits, "x.t"), &consumer, [100, 200])
}

#[test]
fn an_even_histogram_computes_its_bins_in_its_loads() {
    on_both_paths(|region| {
        let (integers, floats) = (region.upload(&[1_u32, 5, 6])?, region.upload(&[0.1_f32, 0.2])?);
        let (plan, _) = run(region, Histogram::new(2).even(0_u32..8), integers)?;
        assert_eq!((read(region, plan.output())?, plan.stats().fused), (vec![1, 2], 1));
        let (plan, _) = run(region, Histogram::new(2).even(0.0_f32..1.0), floats)?;
        assert_eq!((read(region, plan.output())?, plan.stats().fused), (vec![2, 0], 1));
        Ok(())
    });
}
