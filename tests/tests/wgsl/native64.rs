//! WGSL's own 64-bit types, on devices that have them.

use gexec::prelude::*;
use gexec::unstable::Thresholds;
use gexec::wgpu::Features;
use gexec::{CompileOptions, Result};
use gexec_tests::stock::{LARGE, random, running};
use gexec_tests::*;

use crate::Words;

fn map_of<T: GStruct>(expression: Expression) -> GExecution<(), GBuffer<T>> {
    GExecution::build(move |graph, _, data: GBuffer<T>| graph.map::<T>(data, expression.clone()))
}

fn has_f64() -> bool {
    fast().features().contains(Features::SHADER_F64)
}

#[test]
fn integers_convert_both_ways_or_the_error_names_the_feature() -> Result<()> {
    let unsigned = map_of::<u64>("from_u64(to_u64(x) * 100lu)".into());
    let signed = map_of::<i64>("from_i64(to_i64(x) / 4li - 7li)".into());
    if fast().features().contains(Features::SHADER_INT64) {
        assert_eq!(unsigned.apply(fast(), &[50_000_000, 1 << 40])?, [5_000_000_000, 100 << 40]);
        assert_eq!(signed.apply(fast(), &[20, -1 << 40])?, [-2, (-1 << 38) - 7]);
    }
    assert_error(unsigned.apply(baseline(), &[1]), &["`wgpu::Features::SHADER_INT64`"]);
    Ok(())
}

#[test]
fn floats_convert_with_one_directive_or_the_error_names_the_feature() -> Result<()> {
    let own_directive = if cfg!(feature = "wgpu-30") { "" } else { "enable wgpu_f64;" };
    for helpers in ["", own_directive] {
        let tenth = map_of::<f64>(Expression::new("from_f64(to_f64(x) * 0.1lf)").helpers(helpers));
        assert_error(tenth.apply(baseline(), &[1.0]), &["`wgpu::Features::SHADER_F64`"]);
        if has_f64() {
            let region = &mut GBufferRegion::new(fast());
            let input = region.upload(&[3.0, -1e200])?;
            let (plan, _) = run(region, &tenth, input)?;
            assert_eq!(read(region, plan.output())?, [3.0 * 0.1, -1e200 * 0.1]);
            assert!(plan.explain().shaders().all(|(_, it)| it.matches("enable").count() <= 1));
        }
    }
    Ok(())
}

#[test]
fn floats_keep_their_bits_without_64_bit_integers() -> Result<()> {
    if !has_f64() {
        return Ok(());
    }
    let gpu = Gpu::request_with(|it| it.required_features = Features::SHADER_F64).block_on()?;
    let of_exponent =
        |exponent: u64| [0, 1, (1 << 52) - 1].map(|fraction| exponent << 52 | fraction);
    let mut bits = Vec::from_iter((0..4096).flat_map(of_exponent));
    bits.extend(random::<u64>(3, 5000));
    let numbers = Vec::from_iter(bits.into_iter().map(f64::from_bits));
    let results = "array(from_f64(to_f64(x)), from_f64(to_f64(x) * 0.3lf))";
    let both =
        GExecution::build(move |graph, _, x: GBuffer<f64>| graph.map::<[f64; 2]>(x, results));
    let bits_of = |pair: [f64; 2]| pair.map(|it| (!it.is_nan()).then(|| it.to_bits()));
    let found = Vec::from_iter(both.apply(&gpu, &numbers)?.into_iter().map(bits_of));
    assert_same(&found, &Vec::from_iter(numbers.iter().map(|&x| bits_of([x, x * 0.3]))), results);
    Ok(())
}

#[test]
fn an_operator_adds_floats_through_the_conversions() -> Result<()> {
    let sum = reduce::by(Operator::new("from_f64(to_f64(a) + to_f64(b))", 0.0_f64));
    if has_f64() {
        assert_eq!(sum.apply(fast(), &[1.0, 2.0, 3.0])?, [6.0]);
    }
    Ok(())
}

#[test]
fn maps_of_floats_fuse_into_a_linked_scan_and_round_as_if_stored() -> Result<()> {
    if !has_f64() {
        return Ok(());
    }
    let invert = GProgram::<(), [Words; 2]>::each("invert", |it| it[0], "_1[i] = ~_0[i];")?;
    let pipeline = GExecution::build(move |graph, _, input: GBuffer<f64>| {
        let squares = graph.map::<f64>(input, "from_f64(to_f64(x) * to_f64(x))")?;
        let low_words = graph.map::<u32>(squares, "from_f64(to_f64(x) - 0.1lf).x")?;
        let sums = graph.add(scan::inclusive(), low_words)?;
        let output = graph.transient(sums)?;
        graph.add(&invert, [sums, output]).map(|_| output)
    });
    let data = Vec::from_iter(random::<i32>(2, LARGE).into_iter().map(|it| f64::from(it) / 3e9));
    let region = &mut GBufferRegion::new(fast());
    let input = region.upload(&data)?;
    let (plan, _) =
        run_with(region, pipeline, input, &CompileOptions::default().ignore_loop_limit())?;
    let explanation = plan.explain();
    assert_eq!(plan.stats().fused, 2, "{explanation}");
    let is_linked = |wgsl: &str| wgsl.contains("to_f64") && wgsl.contains("gexec_p0_");
    assert!(explanation.shaders().any(|(_, wgsl)| is_linked(wgsl)), "{explanation}");
    let low_words = Vec::from_iter(data.iter().map(|x| (x * x - 0.1).to_bits() as u32));
    let expected = running(&low_words, 0, u32::wrapping_add).into_iter().map(|sum| !sum);
    assert_same(&read(region, plan.output())?, &Vec::from_iter(expected), "fused maps");
    Ok(())
}
