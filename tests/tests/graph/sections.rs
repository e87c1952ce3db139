//! Buffers that are too large for one binding, under programs of one's own, maps, fills and copies.

use gexec::prelude::*;
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Error, Result, wgpu};
use gexec_tests::stock::random;
use gexec_tests::*;

type Words = GBuffer<u32>;

/// Several sections on both narrow devices, the last of which is short.
const LEN: usize = 7001;
/// Round the edges of those sections, longest first so that a stale tail would show.
const LENGTHS: [usize; 9] = [LEN, 4099, 4096, 2049, 2048, 1025, 1024, 3, 0];

fn all_options() -> [CompileOptions; 3] {
    [unoptimised(), CompileOptions::default(), as_if_large().many_items(0)]
}

/// Compares `program` with `twin` at each length, on the host and on the GPU.
fn check<T: GStruct, U: GStruct + PartialEq + std::fmt::Debug>(
    program: &GExecution<(), GBuffer<T>, GBuffer<U>>,
    twin: impl Fn(&[T]) -> Vec<U>,
) {
    let data = random::<T>(1, LEN);
    on_narrow_paths(|region| {
        // The second has so much room that its dispatches are indirect.
        for input in [region.upload(&data)?, counted(region, &data, 70_000)?] {
            for options in all_options() {
                let mut plan = program.compile_with(region, &(), input, &options)?;
                for len in LENGTHS {
                    region.write(input, &data[..len])?;
                    plan.run(region)?.wait()?;
                    let case = format_args!("{len} items with {options:?}");
                    assert_same(&read(region, plan.output())?, &twin(&data[..len]), case);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn programs_see_the_index_and_the_length_of_the_whole_buffer() -> Result<()> {
    let mix = GProgram::<(), Words>::each("mix", |l| *l, "data[i] ^= i + item_count();")?;
    let body = "_1[i] = vec2(_0[i], _0_len() - i);";
    let widen = GProgram::<(), (Words, GBuffer<[u32; 2]>)>::each("widen", |l| l.0, body)?;
    let program = GExecution::build(move |graph, _, items: Words| {
        graph.add(&mix, items)?;
        graph.add(&mix, items)?;
        graph.add(&mix, items)?;
        let wide = graph.uninit(items)?;
        Ok(graph.add(&widen, (items, wide))?.1)
    });
    check(&program, |data| {
        let len = data.len() as u32;
        Vec::from_iter(data.iter().zip(0..).map(|(x, i)| [x ^ (i + len), len - i]))
    });
    Ok(())
}

#[test]
fn fused_programs_share_their_sections() -> Result<()> {
    let step = GProgram::<(), (Words, Words)>::each("step", |l| l.0, "_1[i] = 3u * _0[i] + i;")?;
    let step = GExecution::build(move |graph, _, input: Words| {
        let output = graph.uninit(input)?;
        Ok(graph.add(&step, (input, output))?.1)
    });
    let twin = |x: u32, i: u32| x.wrapping_mul(3).wrapping_add(i);
    let twice =
        |data: &[u32]| Vec::from_iter(data.iter().zip(0..).map(|(&x, i)| twin(twin(x, i), i)));
    let chain = step.clone().then(&step);
    check(&chain, twice);
    let sum = chain.clone().then(reduce::sum());
    check(&sum, |data| vec![twice(data).into_iter().fold(0, u32::wrapping_add)]);

    let region = &mut GBufferRegion::new(narrow());
    let input = region.buffer(LEN)?;
    let plan = chain.compile(region, &(), input)?;
    assert_eq!((plan.stats().dispatches, plan.stats().scratch_bytes), (7, 0));
    assert!(plan.explain().to_string().contains("in sections"), "{}", plan.explain());
    Ok(())
}

#[test]
fn maps_of_wider_and_narrower_items_run_in_their_readers() {
    let program = GExecution::build(|graph, _, rows: GBuffer<[u32; 5]>| {
        let sums = graph.map::<u32>(rows, "x[0] + x[4] + i")?;
        let first = Expression::new("vec2(x - first[1], row[2])").value("first", rows);
        let pairs = graph.map::<[u32; 2]>(sums, first.input("row", rows))?;
        graph.map::<u32>(pairs, "x.x ^ x.y")
    });
    let data = random::<[u32; 5]>(1, LEN);
    let twin = |(x, i): (&[u32; 5], u32)| {
        x[0].wrapping_add(x[4]).wrapping_add(i).wrapping_sub(data[0][1]) ^ x[2]
    };
    on_narrow_paths(|region| {
        let found = program.apply(region.gpu(), &data)?;
        assert_same(&found, &Vec::from_iter(data.iter().zip(0..).map(twin)), "maps");
        Ok(())
    });
}

#[test]
fn a_node_can_read_one_buffer_in_several_ways() {
    let program = GExecution::build(|graph, _, words: Words| {
        let mixed = Expression::new("x.y ^ word ^ first").input("word", words);
        graph.map::<u32>(words.cast::<[u32; 2]>(), mixed.value("first", words))
    });
    let data = random::<u32>(1, LEN);
    let twin = |(pair, word): (&[u32], &u32)| pair[1] ^ word ^ data[0];
    let expected = Vec::from_iter(data.chunks_exact(2).zip(&data).map(twin));
    on_narrow_paths(|region| {
        let words = region.upload(&data)?;
        for options in all_options() {
            let (plan, _) = run_with(region, &program, words, &options)?;
            assert_same(&read(region, plan.output())?, &expected, format_args!("{options:?}"));
        }
        Ok(())
    });
}

#[test]
fn a_map_is_written_out_for_a_reader_that_cannot_be_split() -> Result<()> {
    let rows = random::<[u32; 8]>(1, 1000);
    let keys = GExecution::build(|graph, _, rows| graph.map::<u32>(rows, "x[7]"));
    let mut sorted = Vec::from_iter(rows.iter().map(|row: &[u32; 8]| row[7]));
    sorted.sort_unstable();
    assert_same(&keys.then(sort::keys()).apply(narrow(), &rows)?, &sorted, "keys");
    Ok(())
}

#[test]
fn copies_and_fills_take_items_of_any_width() {
    let copy = GExecution::build(|graph, _, rows: GBuffer<[u32; 3]>| {
        let copy = graph.transient(rows)?;
        graph.copy(rows, copy).map(|()| copy)
    });
    check(&copy, <[_]>::to_vec);
    let fill = GExecution::build(|graph, _, rows| graph.fill(rows, [1_u32, 2, 3]).map(|()| rows));
    check(&fill, |rows| vec![[1, 2, 3]; rows.len()]);
}

#[test]
fn a_transient_reads_as_zero_in_every_run() -> Result<()> {
    let add = GProgram::<(), (Words, Words)>::each("add", |l| l.0, "_1[i] += _0[i];")?;
    let program = GExecution::build(move |graph, _, items: Words| {
        let sums = graph.transient(items)?;
        Ok(graph.add(&add, (items, sums))?.1)
    });
    check(&program, <[_]>::to_vec);
    Ok(())
}

#[test]
fn a_grid_keeps_its_positions() -> Result<()> {
    let builder = || GProgram::<(), (Words, Words)>::builder("place");
    let flat = builder().over(|_, _| [301, 250]).each("_0[i] = xy.x + 1000u * xy.y;")?;
    let body = "_0[i] = xyz.x + 1000u * (xyz.y + 50u * xyz.z);";
    let solid = builder().over(|_, _| [301, 50, 5]).each(body)?;
    let expected = Vec::from_iter((0..301 * 250).map(|i| i % 301 + 1000 * (i / 301)));
    on_narrow_paths(|region| {
        for program in [&flat, &solid] {
            let layout = (region.buffer(expected.len())?, region.upload(&[0])?);
            let (mut plan, _) = run(region, program.into_execution().when(|l| l.1), layout)?;
            assert!(read(region, layout.0)?.iter().all(|&x| x == 0), "the gate is closed");
            region.write(layout.1, &[1])?;
            plan.run(region)?;
            assert_same(&read(region, layout.0)?, &expected, "positions");
        }
        Ok(())
    });
    Ok(())
}

#[test]
fn a_domain_can_be_longer_than_a_buffer_or_come_from_a_uniform() -> Result<()> {
    type Layout = (Words, GUniform<u32>, GBuffer<Atomic<u32>>);
    let body = "if i < _0_len() { _0[i] = i; } atomicAdd(&_2[0], 1u);";
    let program = GProgram::<(), Layout>::each("visit", |l| l.1, body)?;
    on_narrow_paths(|region| {
        let (items, count) = (region.buffer(LEN)?, region.uniform(0)?);
        let visits = region.buffer::<u32>(1)?;
        let mut plan = program.compile(region, &(), (items, count, visits.atomic()))?;
        for len in [0, 5, 2049, 90_000] {
            region.set(count, len)?;
            region.write(visits, &[0])?;
            plan.run(region)?;
            let expected = Vec::from_iter((0..LEN as u32).map(|i| if i < len { i } else { 0 }));
            assert_same(&read(region, items)?, &expected, len);
            assert_eq!(read(region, visits)?, [len]);
        }
        Ok(())
    });
    Ok(())
}

#[test]
fn a_rolled_loop_numbers_its_iterations_in_every_section() -> Result<()> {
    let add = GProgram::<(), Words>::each("add", |l| *l, "data[i] += loop_iteration() * i;")?;
    let (repeated, sum_of_iterations) = (add.into_execution().repeat(|_| 20), 190);
    check(&repeated, |data| {
        Vec::from_iter(data.iter().zip(0..).map(|(x, i)| x.wrapping_add(sum_of_iterations * i)))
    });
    Ok(())
}

#[test]
fn an_import_is_split_from_its_own_offset() -> Result<()> {
    let region = &mut GBufferRegion::new(narrow());
    let arena = region.upload(&[9_u32; LEN])?;
    let raw: wgpu::Buffer = region.raw(arena)?.buffer.clone();
    let part = region.import(&raw, 256..256 + 4 * 3000)?;
    run(region, iota_into(), part)?;
    let expected = [vec![9; 64], Vec::from_iter(0..3000), vec![9; LEN - 3064]].concat();
    assert_same(&read(region, arena)?, &expected, "arena");
    Ok(())
}

#[test]
fn checked_mode_names_an_index_of_the_whole_buffer() -> Result<()> {
    let region = &mut GBufferRegion::new(narrow());
    let program =
        GProgram::<(), Words>::each("past", |_| 5000, "if i % 2u == 1u { data[i] = 1u; }")?;
    let data = region.buffer(3000)?;
    let mut plan = program.compile(region, &(), data)?;
    plan.set_checked(region, true)?;
    assert_error(plan.run(region)?.wait(), &["`past`", "4999", "3000"]);
    Ok(())
}

#[test]
fn a_program_that_reaches_other_items_is_refused() -> Result<()> {
    let region = &mut GBufferRegion::new(narrow());
    let data = region.counted::<u32>(1025)?;
    region.rename(&data, "samples")?;
    let builder = || GProgram::<(), Words>::builder("own").over(|_, data| *data);
    let shader = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[0] = 1u; }";
    let own = [
        builder().each("data[i] = data[i / 2u];")?,
        builder().each("data[i] = data[0];")?,
        builder().each("data_push(i);")?,
        builder().each("data[i] = workgroup_count();")?,
        builder()
            .kernel("@compute @workgroup_size(1) fn main() { data[workgroup_index] = 1u; }")?,
        builder().wgsl(shader)?,
    ];
    let stock = [sort::keys(), gather().contramap(|&data: &Words| (data, data)), runs::unique()];
    for program in own.map(IntoExecution::into_execution).into_iter().chain(stock) {
        let parts = ["`samples`", "4100", "max_storage_buffer_binding_size", "4096", "stream"];
        assert!(matches!(assert_error(run(region, program, data), &parts), Error::Limit { .. }));
    }
    Ok(())
}

#[test]
fn an_item_that_is_too_wide_for_any_section_is_refused() {
    let widen =
        GExecution::build(|graph, _, x: Words| graph.map::<[u32; 17]>(x, "array<u32, 17>()"));
    assert_error(widen.apply(narrow(), &[0; 100]), &["the least", "4352", "narrower"]);
}
