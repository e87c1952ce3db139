//! Whole shaders with padded matrices, immediates and headers run unchanged.

use gexec::prelude::*;
use gexec::{Result, wgpu};
use gexec_tests::*;

use super::Words;

/// A whole shader that runs in one workgroup.
fn whole<L: GLayout>(shader: &str) -> Result<GProgram<(), L>> {
    GProgram::builder("whole").over(|_, _| 1).wgsl(shader)
}

#[test]
fn a_mat3x3_takes_three_padded_columns() {
    #[gexec::element]
    struct Placed {
        turn: [[f32; 4]; 3],
        shift: [f32; 4],
    }
    let shader = "struct Placed { turn: mat3x3f, shift: vec4f }
        @group(0) @binding(0) var<uniform> _0: mat3x3f;
        @group(0) @binding(1) var<uniform> _1: Placed;
        @group(0) @binding(2) var<storage, read_write> _2: array<mat3x3f>;
        @compute @workgroup_size(1) fn main() {
            _2[1] = mat3x3f(_0 * vec3f(1, 10, 100), _1.turn[2] + _1.shift.xyz, _2[0][1]);
        }";
    let columns = [[1., 2., 3., -1.], [4., 5., 6., -1.], [7., 8., 9., -1.]];
    on_both_paths(|region| {
        let placed = region.uniform(Placed { turn: columns, shift: [0.5; 4] })?;
        let layout = (region.uniform(columns)?, placed, region.upload(&[columns; 2])?);
        run(region, whole(shader)?, layout)?;
        let found = read(region, layout.2)?[1].map(|[x, y, z, _]| [x, y, z]);
        assert_eq!(found, [[741., 852., 963.], [7.5, 8.5, 9.5], [4., 5., 6.]]);
        Ok(())
    });
    type Unpadded = (GUniform<[[f32; 3]; 3]>, GUniform<Placed>, GBuffer<[[f32; 4]; 3]>);
    assert_error(whole::<Unpadded>(shader), &["`_0`", "mat3x3", "`[[f32; 4]; 3]`"]);
}

#[gexec::element]
struct Step {
    times: u32,
    plus: u32,
}

const WITH_IMMEDIATE: &str = "struct Step { times: u32, plus: u32 }
    var<immediate> _1: Step;
    @group(1) @binding(0) var<storage, read_write> _0: array<u32>;
    @compute @workgroup_size(1) fn main() { _0[0] = _0[0] * _1.times + _1.plus; }";

#[test]
fn each_dispatch_has_the_immediate_that_it_was_encoded_with() -> Result<()> {
    let region = &mut GBufferRegion::new(fast());
    let step = whole::<(Words, GUniform<Step>)>(WITH_IMMEDIATE)?;
    let digits = GExecution::<(), (Words, GUniform<Step>)>::build(move |graph, _, layout| {
        graph.add(&step, layout)?;
        let fixed = graph.uniform(Step { times: 10, plus: 9 })?;
        graph.repeat(2, (), |graph, ()| graph.add(&step, (layout.0, fixed)).map(drop))
    });
    let (number, first) = (region.upload(&[0])?, region.uniform(Step { times: 10, plus: 1 })?);
    let mut plan = digits.compile(region, &(), (number, first))?;
    let mut encoder = fast().device().create_command_encoder(&Default::default());
    plan.encode(region, &mut encoder)?;
    region.set(first, Step { times: 10, plus: 2 })?;
    plan.encode(region, &mut encoder)?;
    fast().queue().submit([encoder.finish()]);
    region.set(first, Step { times: 10, plus: 3 })?;
    plan.run_to_end(region)?;
    assert_eq!(read(region, number)?, [199_299_399]);
    Ok(())
}

#[test]
fn an_immediate_that_cannot_be_set_is_refused_with_the_cause() -> Result<()> {
    let compile = |gpu: &Gpu| {
        let region = &mut GBufferRegion::new(gpu);
        let layout = (region.upload(&[0_u32])?, region.uniform(Step { times: 1, plus: 1 })?);
        whole(WITH_IMMEDIATE)?.compile(region, &(), layout)
    };
    assert_error(compile(baseline()), &["`whole`", "Features::IMMEDIATES"]);
    let four_bytes = |device: &mut wgpu::DeviceDescriptor<'_>| {
        device.required_limits.max_immediate_size = 4;
    };
    let narrow = Gpu::request_with(four_bytes).block_on()?;
    assert_error(compile(&narrow), &["`whole`", "needs 8", "max_immediate_size"]);
    assert_error(whole::<(Words, GUniform<u32>)>(WITH_IMMEDIATE), &["`_1`", "`u32`", "`Step`"]);
    assert_error(whole::<(Words, GLength)>(WITH_IMMEDIATE), &["`_1`", "`var<uniform>`"]);
    assert_error(whole::<(Words,)>(WITH_IMMEDIATE), &["`_1`", "add a field"]);
    Ok(())
}

/// Doubles the points after a header of `header` words, and counts them in its first word.
fn with_header(header: usize) -> String {
    format!(
        "struct List {{ header: array<atomic<u32>, {header}>, points: array<array<f32, 2>> }}
        @group(0) @binding(0) var<storage, read_write> data: List;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{
            if i < arrayLength(&data.points) {{
                data.points[i][1] *= 2.0;
                atomicAdd(&data.header[0], 1u);
            }}
        }}"
    )
}

#[test]
fn a_header_before_a_runtime_array_takes_words_or_the_arrays_items() {
    on_both_paths(|region| {
        let [one, two] = [1_f32, 2.].map(f32::to_bits);
        let words = region.upload(&[0, one, one, one, one, one, one])?;
        region.set_len(words, 5)?;
        run(region, whole(&with_header(1))?, words)?;
        assert_eq!(read(region, words)?, [2, one, two, one, two]);

        let points = region.upload(&[[0_f32; 2], [1., 2.], [3., 4.], [5., 6.]])?;
        let (mut plan, _) = run(region, whole(&with_header(2))?, points)?;
        assert_eq!(read(region, points)?[1..], [[1., 4.], [3., 8.], [5., 12.]]);
        assert_eq!(read(region, points.cast::<u32>())?[0], 3);

        region.set_len(points, 1)?;
        assert_error(plan.run(region), &["`data`", "at least 2 items"]);
        Ok(())
    });
    let parts = ["header of 4 bytes", "`points`", "items of 8 bytes", "`GBuffer<u32>`"];
    assert_error(whole::<GBuffer<[f32; 2]>>(&with_header(1)), &parts);
    assert_error(whole::<GBuffer<[i32; 2]>>(&with_header(2)), &["`i32`", "`f32`"]);
}
