//! `f16` as an element. These tests need an adapter with `SHADER_F16`, which lavapipe is.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;
use half::f16;

type Pairs = GBuffer<[f16; 2]>;

fn halves<const N: usize>(numbers: [f32; N]) -> [f16; N] {
    numbers.map(f16::from_f32)
}

#[gexec::element]
#[derive(Debug, PartialEq)]
struct Lamp {
    colour: [f16; 3],
    _padding: f16,
    power: f16,
    range: f16,
    id: u32,
}

fn lamp(id: u32, power: f32) -> Lamp {
    let [power, range, _padding] = halves([power, 2., 0.]);
    Lamp { colour: halves([1., 0.5, 0.25]), _padding, power, range, id }
}

#[test]
fn a_whole_shader_takes_f16_in_fields_uniforms_matrices_and_arrays() -> Result<()> {
    let shader = "enable f16;
        struct Lamp { colour: vec3h, @align(8) power: f16, range: f16, id: u32 }
        @group(0) @binding(0) var<storage> _0: array<Lamp>;
        @group(0) @binding(1) var<uniform> _1: f16;
        @group(0) @binding(2) var<storage> _2: mat2x2h;
        @group(0) @binding(3) var<storage, read_write> _3: array<f16>;
        @compute @workgroup_size(1) fn main() {
            for (var i = 0u; i < arrayLength(&_3); i++) {
                _3[i] = _0[i].power * _0[i].colour.y + _1 + _2[1][0];
            }
        }";
    let region = &mut GBufferRegion::new(fast());
    let lamps = region.upload(&[2., 4., 6., 8.].map(|power| lamp(0, power)))?;
    let matrix = region.upload(&[[[1., 2.], [30., 4.]].map(halves)])?;
    let sums: Pairs = region.buffer(2)?;
    let layout = (lamps, region.uniform(f16::from_f32(0.5))?, matrix, sums);
    run(region, GProgram::builder("light").over(|_, _| 1).wgsl(shader)?, layout)?;
    assert_eq!(read(region, sums)?, [[31.5, 32.5], [33.5, 34.5]].map(halves));

    let of_floats = GProgram::<(), GBuffer<[f32; 2]>>::builder("floats").over(|_, _| 1);
    let shader = "enable f16; @group(0) @binding(0) var<storage> data: array<vec2h>;";
    assert_error(of_floats.wgsl(shader), &["`vec2<f32>`", "`vec2<f16>`"]);
    Ok(())
}

#[test]
fn each_programs_and_maps_take_f16_with_and_without_the_optimiser() -> Result<()> {
    let dim = GProgram::<(), GBuffer<Lamp>>::each("dim", |l| *l, "data[i].power *= 0.5h;")?;
    let total = GExecution::<(), GBuffer<Lamp>>::build(move |graph, _, lamps| {
        graph.add(&dim, lamps)?;
        let pairs = graph.map::<[f16; 2]>(lamps, "vec2(x.power, x.range)")?;
        let words = graph.map::<u32>(pairs.cast::<u32>(), "x")?;
        let floats = graph.map::<f32>(words.cast::<[f16; 2]>(), "f32(x.x * x.y)")?;
        graph.add(reduce::sum(), floats)
    });
    for options in [Default::default(), as_if_large(), unoptimised()] {
        let region = &mut GBufferRegion::new(fast());
        let lamps = region.upload(&[lamp(7, 3.), lamp(8, 5.)])?;
        let (plan, _) = run_with(region, &total, lamps, &options)?;
        assert_eq!(read(region, plan.output())?, [8.]);
        assert_eq!(read(region, lamps)?, [lamp(7, 1.5), lamp(8, 2.5)]);
    }
    Ok(())
}

#[test]
fn stock_programs_move_items_with_f16_and_refuse_to_sum_them() -> Result<()> {
    let lamps = [lamp(1, 9.), lamp(2, 1.), lamp(3, 4.)];
    let bright = compact("x.power > 2.0h").then(sort::records::<f32, _>("f32(x.power)"));
    assert_eq!(bright.apply(fast(), &lamps)?, [lamps[2], lamps[0]]);

    let sums = scan::by(Operator::new("a + b", halves([0., 0.]))).inclusive();
    assert_error(sums.apply(fast(), &[halves([1., 2.])]), &["`f16`", "`map` the items to `f32`"]);
    assert_error(bright.apply(baseline(), &lamps), &["Features::SHADER_F16"]);
    Ok(())
}

#[test]
fn a_stock_program_over_f16_follows_a_program_that_could_be_fused_into_it() -> Result<()> {
    type Words = GBuffer<u32>;
    let copy = GProgram::<(), [Words; 2]>::each("copy", |l| l[0], "_1[i] = _0[i];")?;
    let large = GExecution::<(), Pairs>::build(move |graph, _, pairs| {
        let words: Words = graph.uninit(pairs)?;
        graph.add(&copy, [pairs.cast(), words])?;
        let kept: Pairs = graph.add(compact("x.y > 1.5h"), words.cast())?;
        let (filled, copied): (Pairs, Words) = (graph.transient(1)?, graph.uninit(kept)?);
        graph.fill(filled, halves([5., 6.]))?;
        graph.add(&copy, [kept.cast(), copied])?;
        Ok([copied.cast::<[f16; 2]>(), filled])
    });
    for options in [Default::default(), as_if_large()] {
        let region = &mut GBufferRegion::new(fast());
        let pairs = region.upload(&[[1., 2.], [3., 1.], [4., 8.]].map(halves))?;
        let (plan, _) = run_with(region, &large, pairs, &options)?;
        assert_eq!(read(region, plan.output()[0])?, [[1., 2.], [4., 8.]].map(halves));
        assert_eq!(read(region, plan.output()[1])?, [halves([5., 6.])]);
    }
    Ok(())
}
