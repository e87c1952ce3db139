//! A plan warns of plain arithmetic on a whole 64-bit number, and of nothing else.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

#[gexec::element]
struct Account {
    balance: i64,
    cell: [u32; 2],
    history: [u64; 2],
}

#[derive(Clone, Copy, GLayout)]
struct Bank {
    data: GBuffer<u64>,
    pairs: GBuffer<[u32; 2]>,
    accounts: GBuffer<Account>,
    limit: GUniform<i64>,
}

const HELPERS: &str = "var<private> kept: vec2u;
    fn same(v: vec2u) -> vec2u { return v; }
    fn twice(v: vec2u) -> vec2u { return v + v; }
    fn halve(p: ptr<function, vec2u>) { *p /= 2u; }
    fn less_kept() -> vec2u { return kept - 1u; }";

fn warnings_of<E: IntoExecution<Params = ()>>(
    execution: E,
    layout: impl FnOnce(&mut GBufferRegion) -> Result<E::Layout>,
) -> Result<Vec<String>> {
    let region = &mut GBufferRegion::new(baseline());
    let layout = layout(region)?;
    Ok(execution.into_execution().compile(region, &(), layout)?.warnings())
}

/// The warnings of a program that has each of `lines` as a block on its own line.
fn warnings_of_lines(lines: &[&str]) -> Result<Vec<String>> {
    let body = String::from_iter(lines.iter().map(|line| format!("{{ {line} }}\n")));
    let builder = GProgram::<(), Bank>::builder("bank").over(|_, bank| bank.data);
    warnings_of(builder.helpers(HELPERS).each(&body)?, |region| {
        let (data, pairs, accounts) = (region.buffer(1)?, region.buffer(1)?, region.buffer(1)?);
        Ok(Bank { data, pairs, accounts, limit: region.uniform(0)? })
    })
}

#[track_caller]
fn assert_warns(warnings: &[String], expected: &[&[&str]]) {
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    for (warning, parts) in warnings.iter().zip(expected) {
        assert!(parts.iter().all(|part| warning.contains(part)), "{parts:?} in {warning}");
    }
}

#[test]
fn every_route_to_an_operation_is_followed() -> Result<()> {
    let cases = [
        ("data[i] *= 100u;", "u64_mul"),
        ("pairs[i] = 1u + data[i] + data[i];", "u64_add"),
        ("let v = data[i]; pairs[i] = v % 3u;", "u64_rem"),
        ("var v = data[i]; v <<= vec2(1u); pairs[i] = v;", "u64_shl"),
        ("pairs[i] = (~data[i] & pairs[i]) >> vec2(1u);", "u64_shr"),
        ("if all(limit >= pairs[i]) { return; }", "i64_less"),
        ("accounts[i].balance -= limit;", "i64_sub"),
        ("let a = accounts[i]; pairs[i] = min(a.history[i], a.cell);", "u64_min"),
        ("pairs[i] = max(select(pairs[i], limit, i > 0u), vec2u());", "i64_max"),
        ("pairs[i] = abs(same(limit));", "i64_abs"),
        ("pairs[i] = data_load4(0u)[1] / 2u;", "u64_div"),
        ("pairs[i] = i64_from(-1) * 2u;", "i64_mul"),
        ("var v: array<vec2u, 2>; loop { pairs[i] = v[1] - 1u; v[i] = limit; break; }", "i64_sub"),
        ("@unroll for (var k = 0u; k < 3u; k++) { data[k] += vec2(k); }", "u64_add"),
    ];
    let parts = cases.map(|(line, cure)| ["node `bank`: body, line", line, cure]);
    let expected = Vec::from_iter(parts.iter().map(|parts| &parts[..]));
    assert_warns(&warnings_of_lines(&cases.map(|(line, _)| line))?, &expected);

    let through_helpers = [
        "pairs[i] = twice(same(data[i]));",
        "var v = limit; halve(&v);",
        "pairs[i] += less_kept(); kept = data[i];",
    ];
    assert_warns(
        &warnings_of_lines(&through_helpers)?,
        &[&["helpers, line 3", "v + v", "u64_add"], &["line 4", "i64_div"], &["line 5", "u64_sub"]],
    );
    Ok(())
}

#[test]
fn what_is_right_gets_no_warning() -> Result<()> {
    let lines = [
        "data[i] ^= ~limit | (data[i] & limit);",
        "if all(data[i] == limit) || any(data[i] != limit) { return; }",
        "data[i] = select(data[i], limit, data[i].y < 2u);",
        "data[i].x += data[i][1] * 2u;",
        "data[i] = data[i].xy + vec2(limit.x, limit.y);",
        "pairs[i] = data[i]; pairs[i] += twice(accounts[i].cell);",
        "data[i] = same(data[i]); pairs[i] = same(pairs[i]) * 2u;",
        "var a = accounts[i]; a.cell *= 2u; accounts[i] = a;",
        "data[i] = u64_rem(abs(data[i]), i64_abs(limit));",
        "pairs[i] = philox4x32(vec4(data[i], limit) + 1u, limit).xy + 1u;",
    ];
    assert_warns(&warnings_of_lines(&lines)?, &[]);
    Ok(())
}

#[test]
fn equal_texts_warn_by_their_own_types() -> Result<()> {
    fn difference<T: GStruct>() -> GExecution<(), [GBuffer<T>; 2], GBuffer<T>> {
        GExecution::build(|graph, _, [x, y]: [GBuffer<T>; 2]| graph.map2::<T>(x, y, "x - y"))
    }
    let region = &mut GBufferRegion::new(baseline());
    let inputs = [region.upload(&[5_i64])?, region.upload(&[7])?];
    let of_pairs = difference::<[u32; 2]>().compile(region, &(), inputs.map(|it| it.cast()))?;
    let of_signed = difference().compile(region, &(), inputs)?;
    let of_floats = difference::<f64>().compile(region, &(), inputs.map(|it| it.cast()))?;
    assert_warns(&of_pairs.warnings(), &[]);
    assert_warns(&of_signed.warnings(), &[&["node `map`", "`x - y`", "`i64`", "`i64_sub`"]]);
    assert_warns(&of_floats.warnings(), &[&["`f64`", "`to_f64`"]]);
    Ok(())
}

#[test]
fn operators_fused_maps_and_whole_shaders_warn() -> Result<()> {
    let plain = || Operator::new("a + b", 0.0_f64);
    let of_operator: &[&str] = &["`a + b`", "`f64`", "`from_f64`"];
    assert_warns(&warnings_of(reduce::by(plain()), |it| it.buffer(3))?, &[of_operator]);
    let in_segments = segmented::by(plain()).inclusive();
    assert_warns(
        &warnings_of(in_segments, |it| Ok((it.buffer(3)?, it.buffer(3)?)))?,
        &[of_operator],
    );

    let fused = GExecution::build(|graph, _, (words, wide): (GBuffer<u32>, GBuffer<u64>)| {
        let scaled = graph.map::<u64>(words, Expression::new("total * x").value("total", wide))?;
        graph.add(reduce::sum(), scaled)
    });
    let warnings = warnings_of(fused, |it| Ok((it.buffer(3)?, it.buffer(1)?)))?;
    assert_warns(&warnings, &[&["node `map`", "total * x", "u64_mul"]]);

    let whole = GProgram::<(), GBuffer<u64>>::builder("whole").over(|_, _| 1).wgsl(
        "@group(0) @binding(0) var<storage, read_write> data: array<vec2u>;
        @compute @workgroup_size(1) fn main() { data[0] += data[1]; }",
    )?;
    assert_warns(&warnings_of(whole, |it| it.buffer(2))?, &[&["shader, line 2", "`kernel`"]]);
    Ok(())
}

#[test]
fn a_loop_warns_once_in_the_plan_its_explanation_and_the_log() -> Result<()> {
    let scale = GProgram::<(), GBuffer<u64>>::each("scale", |data| *data, "data[i] *= 100u;")?;
    let repeated = GExecution::build(move |graph, _, data: GBuffer<u64>| {
        graph.repeat(20, data, |graph, data| graph.add(&scale, data))
    });
    let region = &mut GBufferRegion::new(baseline());
    let data = region.upload(&[50_000_000])?;
    let (mut plan, _) = run(region, repeated, data)?;
    plan.set_checked(region, true)?;
    assert_warns(&plan.warnings(), &[&["node `repeat/scale`", "data[i] *= 100u;", "u64_mul"]]);
    assert_eq!(logged::take_warnings(), plan.warnings());
    let explanation = plan.explain().to_string();
    assert!(explanation.contains("; 1 warning"), "{explanation}");
    assert_eq!(explanation.matches("u64_mul").count(), 1, "{explanation}");
    Ok(())
}

#[test]
fn stock_programs_get_no_warning() -> Result<()> {
    let of_signed = [reduce::sum(), reduce::min(), scan::inclusive(), sort::keys::<i64>()];
    for program in of_signed {
        assert_warns(&warnings_of(program, |it| it.buffer(100))?, &[]);
    }
    assert_warns(&warnings_of(reduce::max::<[f64; 2]>(), |it| it.buffer(100))?, &[]);
    assert_warns(&warnings_of(reduce::argmax::<f32>(), |it| it.buffer(100))?, &[]);
    let by_key = segmented::sum::<u64>().reduce_by_key::<u64>();
    assert_warns(&warnings_of(by_key, |it| Ok((it.buffer(100)?, it.buffer(100)?)))?, &[]);
    Ok(())
}
