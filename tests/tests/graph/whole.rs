//! Whole shaders, which are never rewritten, and kernels.

use gexec::prelude::*;
use gexec::{ProgramBuilder, Result};
use gexec_tests::*;

use crate::common::*;

const BINDINGS: &str = "
    @group(3) @binding(17) var<storage> input: array<u32>;
    @group(1) @binding(2) var<storage, read_write> output: array<atomic<u32>>;";

/// Adds the number of workgroups along each axis to the output's items.
const COUNT_GROUPS: &str = "
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
        atomicAdd(&output[0], u32(id.y + id.z == 0u));
        atomicAdd(&output[1], u32(id.x + id.z == 0u));
        atomicAdd(&output[2], u32(id.x + id.y == 0u));
    }";

fn over<D: gexec::Domain + 'static>(domain: fn(&Step) -> D) -> ProgramBuilder<(), Step> {
    GProgram::builder("whole").over(move |_, layout| domain(layout))
}

fn plan_for(
    region: &mut GBufferRegion,
    program: GProgram<(), Step>,
    input: Words,
) -> Result<GPlan<Words>> {
    let output = region.buffer(3)?;
    plan_of(region, move |graph| {
        graph.clear(output)?;
        Ok(graph.add(&program, Step { input, output })?.output)
    })
}

#[test]
fn bindings_match_by_name_and_overrides_by_name_or_id() -> Result<()> {
    let source = format!(
        "{BINDINGS} override WIDTH = 64u; @id(7) override SCALE: f32; override SHIFT: i32 = 0;
        @group(0) @binding(0) var<storage> never_used: array<f32>;
        @compute @workgroup_size(1) fn other() {{}}
        @compute @workgroup_size(WIDTH) fn main(@builtin(global_invocation_id) id: vec3u) {{
            atomicStore(&output[id.x], input[id.x] * u32(SCALE) + u32(-SHIFT));
        }}"
    );
    let builder = || over(|l| l.input).constant("WIDTH", 1_u32).constant("SHIFT", -5);
    let region = &mut new_region();
    let input = region.upload(&[1, 2, 3])?;
    for name in ["SCALE", "7"] {
        let program = builder().entry_point("main").constant(name, 10.0).wgsl(&source)?;
        assert_eq!(rerun(&mut plan_for(region, program, input)?, region)?, [15, 25, 35]);
    }
    assert_error(builder().wgsl(&source), &["other", "main", "entry_point"]);
    assert_error(builder().entry_point("main").wgsl(&source), &["SCALE"]);
    assert_error(builder().entry_point("main").constant("TYPO", 1).wgsl(&source), &["TYPO"]);
    Ok(())
}

#[test]
fn array_length_follows_a_host_length_and_glength_follows_both() -> Result<()> {
    let source = "@group(0) @binding(0) var<storage> _0: array<vec2u>;
        @group(0) @binding(1) var<uniform> _1: u32;
        @group(0) @binding(2) var<storage, read_write> _2: array<u32, 2>;
        @compute @workgroup_size(64) fn main() { _2 = array(arrayLength(&_0), _1); }";
    type Measure = (GBuffer<[u32; 2]>, GLength, Words);
    let program = GProgram::<(), Measure>::builder("measure").over(|_, l| l.0).wgsl(source)?;
    let program = program.map(|l| l.2);
    let region = &mut new_region();
    let lengths = region.buffer(2)?;
    for (input, expected) in [
        (region.buffer(9)?, [[4, 4], [7, 7], [7, 7]]),
        (region.counted(9)?, [[9, 4], [9, 7], [9, 7]]),
    ] {
        let mut plan = program.compile(region, &(), (input, input.length(), lengths))?;
        for (len, expected) in [4, 7, 0].into_iter().zip(expected) {
            region.set_len(input, len)?;
            assert_eq!(rerun(&mut plan, region)?, expected);
        }
    }
    let (input, short) = (region.buffer(1)?, region.buffer(1)?);
    assert_error(run(region, &program, (input, input.length(), short)), &["`_2`", "2 items"]);
    Ok(())
}

#[test]
fn workgroups_come_from_the_host_or_from_a_buffer() -> Result<()> {
    let source = format!("{BINDINGS}{COUNT_GROUPS}");
    let region = &mut new_region();
    let input = region.upload(&[9, 2, 3, 4])?;
    let fixed = over(|_| Extent::workgroups([5, 1, 2])).wgsl(&source)?;
    assert_eq!(rerun(&mut plan_for(region, fixed, input)?, region)?, [5, 1, 2]);

    let indirect = over(|l| Extent::indirect(l.input, 1)).wgsl(&source)?;
    let mut plan = plan_for(region, indirect, input)?;
    assert_eq!(rerun(&mut plan, region)?, [2, 3, 4]);
    region.write_at(input, 2, &[65_536])?;
    assert_error(rerun(&mut plan, region), &["`whole`", "65536", "65535"]);
    assert_error(read(region, plan.output()), &["65536"]);
    region.write_at(input, 2, &[1])?;
    assert_eq!(rerun(&mut plan, region)?, [2, 1, 4]);

    let past_the_end = over(|l| Extent::indirect(l.input, 2)).wgsl(&source)?;
    assert_error(plan_for(region, past_the_end, input), &["word 4", "4 words"]);
    let each = over(|_| Extent::workgroups([1; 3])).each("output[i] = 1u;")?;
    assert_error(plan_for(region, each, input), &["only a whole shader"]);
    Ok(())
}

#[test]
fn a_whole_shader_is_not_folded_and_says_so() -> Result<()> {
    let program = over(|l| l.input).wgsl(&format!("{BINDINGS}{COUNT_GROUPS}"))?;
    let region = &mut new_region();
    for input in [region.buffer(65_536)?, region.counted(65_536)?] {
        let mut plan = plan_for(region, program.clone(), input)?;
        region.set_len(input, 65_536)?;
        assert_error(rerun(&mut plan, region), &["65536", "65535", "folded"]);
        region.set_len(input, 65_535)?;
        assert_eq!(rerun(&mut plan, region)?, [65_535, 1, 1]);
    }
    Ok(())
}

#[test]
fn a_whole_shader_is_gated_and_can_write_the_arguments_that_launch_it() -> Result<()> {
    let source = "@group(0) @binding(0) var<storage, read_write> input: array<atomic<u32>>;
        @group(0) @binding(1) var<storage, read_write> output: atomic<u32>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            atomicAdd(&output, 1u);
            if id.x == 0u { atomicSub(&input[0], 1u); }
        }";
    let shrink = over(|l| Extent::indirect(l.input, 0)).wgsl(source)?;
    let region = &mut new_region();
    let step = Step { input: region.upload(&[5, 1, 1])?, output: region.buffer(1)? };
    run(region, shrink.when(|l| l.output), step)?;
    assert_eq!(read(region, step.output)?, [0]);
    let (_, report) = run(region, shrink.repeat_until(|_| 9, |l| !Flag::from(l.input)), step)?;
    assert_eq!((report.loops()[0].iterations, read(region, step.output)?), (5, vec![15]));
    Ok(())
}

#[test]
fn a_variable_that_the_layout_lacks_or_has_otherwise_is_an_error() {
    let whole = |declaration: &str, name: &str| {
        let main = format!("@compute @workgroup_size(1) fn main() {{ _ = {name}; }}");
        over(|l| l.input).wgsl(&format!("@group(0) @binding(0) {declaration}; {main}"))
    };
    assert_error(whole("var<storage> extra: u32", "extra"), &["`extra`", "input", "add a field"]);
    assert_error(
        whole("var<uniform> input: u32", "input"),
        &["`input`", "GBuffer", "var<storage>"],
    );
    assert_error(whole("var<storage> input: array<f32>", "input[0]"), &["`input`", "u32", "f32"]);
}

#[test]
fn a_kernel_has_workgroup_memory_tiles_and_a_range_of_workgroups() {
    let source = "var<workgroup> sum: atomic<u32>;
        @compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) thread: u32) {
            let step = THREADS * workgroup_count();
            for (var at = workgroup_index * THREADS + thread; at < item_count(); at += step) {
                atomicAdd(&sum, input[at]);
            }
            workgroupBarrier();
            if thread == 0u { output[workgroup_index] = 1000u + atomicLoad(&sum); }
        }";
    let builder = over(|l| l.input).constant("THREADS", 4_u32).tile(10).workgroups(1..=2);
    let program = builder.kernel(source).unwrap();
    on_both_paths(|region| {
        for input in [region.buffer(40)?, region.counted(40)?] {
            let mut plan = plan_for(region, program.clone(), input)?;
            for (len, expected) in [(0, [1000, 0, 0]), (10, [1010, 0, 0]), (40, [1020, 1020, 0])] {
                region.write(input, &vec![1; len])?;
                assert_eq!(rerun(&mut plan, region)?, expected);
            }
        }
        Ok(())
    });
}

#[test]
fn if_and_unroll_are_expanded_for_the_device() {
    let body = "@unroll for (var k = 0u; k < COUNT; k++) { @if(k != 1u) output[k] = k + 1u; }
        @if(SUBGROUPS) output[1] = 8u; @else output[1] = 9u;";
    let program = over(|_| 1).constant("COUNT", 3_u32).each(body).unwrap();
    on_both_paths(|region| {
        let has_subgroups = region.gpu().features().contains(gexec::wgpu::Features::SUBGROUP);
        let input = region.buffer(0)?;
        let found = rerun(&mut plan_for(region, program.clone(), input)?, region)?;
        assert_eq!(found, [1, if has_subgroups { 8 } else { 9 }, 3]);
        Ok(())
    });
}

#[test]
fn options_of_another_form_are_errors() {
    let builder = || over(|l| l.input);
    assert_error(GProgram::<(), Step>::builder("lost").each(""), &["`lost`", "`over`"]);
    assert_error(builder().tile(4).each(""), &["`tile`"]);
    assert_error(builder().workgroup_size([4, 2, 1]).each(""), &["`workgroup_size`"]);
    assert_error(builder().helpers("").wgsl(""), &["never rewritten"]);
    assert_error(builder().overwrites("typo").each(""), &["`typo`"]);
    assert_error(builder().constant("a b", 1).each(""), &["a b", "identifier"]);
    assert_error(builder().constant("BIG", f32::INFINITY).each(""), &["finite"]);
    assert_error(builder().kernel(""), &["no `@compute`"]);
}
