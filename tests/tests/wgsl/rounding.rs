//! A fused map gives the same bits as one that is written out.
//!
//! Drivers reassociate floats and contract a product with a sum. The expressions here invite both.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

type Floats = GBuffer<f32>;

#[gexec::element]
struct Sample {
    id: u32,
    weight: f32,
    position: [f32; 2],
    rows: [[f32; 4]; 2],
}

/// A map's expression of a float, and how its reader goes on with that.
const SEAMS: [(&str, &str); 3] =
    [("x * 0.9", " * 0.7"), ("x + 1000.0", " - 999.0"), ("x * x", " - 0.3")];

/// Checks, for each seam, that `reader` gets the same from `map` whether or not that is fused. In
/// `map`, `VALUE` stands for the float, and in `reader`, `item` for the map's item.
fn assert_keeps_bits<T: GStruct>(map: &str, reader: &str) {
    let floats = Vec::from_iter(random_words(1, 1001).iter().map(|&x| x as f32 / u32::MAX as f32));
    on_both_paths(|region| {
        let input = region.upload(&floats)?;
        for (value, rest) in SEAMS {
            let map = map.replace("VALUE", value);
            let body = format!("let item = _0[i]; _1[i] = {reader}{rest};");
            let program = GProgram::<(), (GBuffer<T>, Floats)>::each("reader", |l| l.0, &body)?;
            let [fused, written_out] = [true, false].map(|is_fused| {
                let (map, program) = (map.clone(), program.clone());
                bits_of(region, input, is_fused.into(), move |graph, input| {
                    let (mapped, output) = (graph.map(input, &*map)?, graph.transient(input)?);
                    if !is_fused {
                        graph.materialize(mapped)?;
                    }
                    Ok(graph.add(&program, (mapped, output))?.1)
                })
            });
            assert_same(&fused?, &written_out?, format!("{map}, then {body}"));
        }
        Ok(())
    });
}

/// The result of `build`, which must fuse this many maps.
fn bits_of(
    region: &mut GBufferRegion,
    input: Floats,
    fused: usize,
    build: impl Fn(&mut Graph<'_>, Floats) -> Result<Floats> + Send + Sync + 'static,
) -> Result<Vec<u32>> {
    let execution = GExecution::<(), Floats>::build(move |graph, _, input| build(graph, input));
    let (plan, _) = run(region, execution, input)?;
    assert_eq!(plan.stats().fused, fused);
    read(region, plan.output().cast())
}

#[test]
fn a_float_keeps_its_bits() {
    assert_keeps_bits::<f32>("VALUE", "item");
}

#[test]
fn floats_within_larger_items_keep_their_bits() {
    assert_keeps_bits::<[f32; 4]>("vec4(x, x, VALUE, x)", "item.z");
    assert_keeps_bits::<[f32; 5]>("array(x, x, x, x, VALUE)", "item[4]");
    let sample = "Sample(i, VALUE, vec2(x, VALUE), mat2x4(vec4(x), vec4(VALUE)))";
    assert_keeps_bits::<Sample>(sample, "item.weight");
    assert_keeps_bits::<Sample>(sample, "item.position.y");
    assert_keeps_bits::<Sample>(sample, "item.rows[1].w");
}

#[test]
fn a_float_that_travels_as_an_integer_keeps_its_bits() {
    assert_keeps_bits::<u32>("bitcast<u32>(VALUE)", "bitcast<f32>(item)");
}

#[test]
fn a_chain_of_maps_keeps_its_bits_in_wide_loads() {
    let floats = Vec::from_iter(random_words(2, 4096).iter().map(|&x| x as f32 / u32::MAX as f32));
    let kernel = "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {
        let quad = 64u * workgroup_index + t;
        _1_store4(quad, _0_load4(quad));
    }";
    let builder = GProgram::<(), (Floats, Floats)>::builder("copy").over(|_, l| l.0);
    let copy = builder.tile(256).kernel(kernel).unwrap();
    on_both_paths(|region| {
        let input = region.upload(&floats)?;
        let [fused, written_out] = [8, 0].map(|fused| {
            let copy = copy.clone();
            bits_of(region, input, fused, move |graph, mut items| {
                for stage in ["x * 0.9", "x * 0.7", "x + 0.3", "x + 100.0"].repeat(2) {
                    items = graph.map(items, stage)?;
                    if fused == 0 {
                        graph.materialize(items)?;
                    }
                }
                let output = graph.transient(items)?;
                Ok(graph.add(&copy, (items, output))?.1)
            })
        });
        assert_same(&fused?, &written_out?, "eight maps");
        Ok(())
    });
}
