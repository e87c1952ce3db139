//! `each` programs that fuse with each other.

use gexec::prelude::*;
use gexec_tests::{assert_same, counted, on_both_paths, read, run};

use crate::common::*;

fn chain(expressions: &[&str]) -> GExecution<(), Floats> {
    expressions.iter().fold(GExecution::new(), |chain, each| chain.then(stage("stage", each)))
}

#[test]
fn a_chain_is_one_dispatch_with_no_scratch_and_rounds_as_its_stages_do() {
    on_both_paths(|region| {
        let (data, stages) = (floats(LARGE), ["x * 0.9", "x + 0.3"].repeat(4));
        let expected = data.iter().map(|&x| (0..4).fold(x, |x, _| x * 0.9 + 0.3));
        for input in [region.upload(&data)?, counted(region, &data, 5)?] {
            let plan = same_both_ways(region, &chain(&stages), input)?;
            assert_same(&read(region, plan.output())?, &Vec::from_iter(expected.clone()), "chain");
            assert_eq!(plan.stats().merged, 8, "{}", plan.explain());
            assert!(plan.stats().scratch_bytes < 100, "{}", plan.explain());
        }
        Ok(())
    });
}

#[test]
fn a_large_program_takes_four_items_at_once_whatever_its_length() {
    on_both_paths(|region| {
        let input = region.upload(&floats(1 << 20))?;
        let mut plan = same_both_ways(region, &stage::<f32, f32>("index", "x + f32(i)"), input)?;
        let explanation = plan.explain();
        assert!(explanation.shaders().all(|(_, source)| source.contains("array<vec4<u32>>")));
        for len in [0, 1, 3, 4, 1023, 1029] {
            region.write(input, &vec![0.5; len])?;
            plan.run(region)?;
            let expected = Vec::from_iter((0..len).map(|i| i as f32 + 0.5));
            assert_same(&read(region, plan.output())?, &expected, len);
        }
        Ok(())
    });
}

#[test]
fn programs_side_by_side_read_their_input_once() {
    on_both_paths(|region| {
        let input = region.upload(&floats(LARGE))?;
        let both =
            stage::<f32, f32>("double", "x * 2.0").zip(stage::<f32, u32>("sign", "u32(x > 0.5)"));
        let (plan, _) = run(region, both, input)?;
        assert_dispatches(&plan, 1);
        let (doubled, signs) = (read(region, plan.output().0)?, read(region, plan.output().1)?);
        let expected = floats(LARGE).into_iter().map(|x| (x * 2.0, u32::from(x > 0.5)));
        assert!(doubled.into_iter().zip(signs).eq(expected));
        Ok(())
    });
}

#[test]
fn each_program_keeps_its_return_its_names_and_its_private_variables() {
    on_both_paths(|region| {
        let program = |name, step: u32, body| {
            let helpers = format!(
                "var<private> calls = 1u; fn next() -> u32 {{ calls += {step}u; return calls; }}"
            );
            GProgram::<(), Words>::builder(name).over(|_, data| *data).helpers(&helpers).each(body)
        };
        let first =
            program("first", 2, "data[i] += next(); if i % 2u == 0u { return; } data[i] += 10u;")?;
        let second = program("second", 100, "let bitcast = next(); data[i] += bitcast;")?;
        let data = region.buffer::<u32>(LARGE)?;
        let (plan, _) = run(region, first.then(second), data)?;
        assert_dispatches(&plan, 1);
        let expected = Vec::from_iter((0..LARGE as u32).map(|i| 104 + i % 2 * 10));
        assert_same(&read(region, data)?, &expected, "sums");
        Ok(())
    });
}

#[gexec::element]
struct Particle {
    position: [f32; 2],
    mass: f32,
    id: u32,
}

#[test]
fn structs_pass_through_registers_and_through_pointers() {
    on_both_paths(|region| {
        let make = stage::<f32, Particle>("make", "Particle(vec2(x, x * 0.3), x * x, i)");
        let weigh = stage::<Particle, f32>("weigh", "x.position.y + x.mass + f32(x.id)");
        let body = "let p = &data[i]; (*p).mass *= 0.7;";
        let shrink = GProgram::<(), GBuffer<Particle>>::each("shrink", |data| *data, body)?;
        let input = region.upload(&floats(LARGE))?;
        let plan = same_both_ways(region, &make.clone().then(weigh.clone()), input)?;
        assert_eq!((plan.stats().dispatches, plan.stats().scratch_bytes), (1, 0));
        assert_dispatches(&same_both_ways(region, &make.then(shrink).then(weigh), input)?, 1);
        Ok(())
    });
}

#[test]
fn programs_over_a_grid_fuse() {
    on_both_paths(|region| {
        let over_grid = |name, body| GProgram::<(), Io>::each(name, |_| [123_u32, 45, 7], body);
        let first = over_grid("first", "output[i] = input[i] * f32(xyz.x + 2u * xyz.z);")?;
        let second = over_grid("second", "output[i] = input[i] + f32(xyz.y);")?;
        let both = GExecution::build(move |graph, _, input: Floats| {
            let [between, output] = [graph.transient(input)?, graph.transient(input)?];
            graph.add(&first, Io { input, output: between })?;
            Ok(graph.add(&second, Io { input: between, output })?.output)
        });
        let input = region.upload(&floats(123 * 45 * 7))?;
        let plan = same_both_ways(region, &both, input)?;
        assert_explains(&plan, "fused with `first`, item by item");
        Ok(())
    });
}

#[test]
fn a_reader_of_neighbours_waits_for_its_producer() {
    on_both_paths(|region| {
        let shifted = stage::<f32, f32>("shift", "x + input[(i + 1u) % input_len()]");
        let input = region.upload(&floats(LARGE))?;
        let plan = same_both_ways(region, &chain(&["x * 3.0"]).then(shifted), input)?;
        assert_dispatches(&plan, 2);
        assert_explains(
            &plan,
            "not fused with `stage`: one writes a buffer of which either reaches",
        );
        Ok(())
    });
}

#[test]
fn a_long_chain_is_cut_into_pieces_that_share_one_pipeline() {
    on_both_paths(|region| {
        let input = region.upload(&floats(LARGE))?;
        let plan = same_both_ways(region, &chain(&["x + 1.0"; 96]), input)?;
        assert!(plan.stats().dispatches <= 12, "{}", plan.explain());
        assert_eq!(plan.explain().shaders().count(), 1);
        Ok(())
    });
}

#[test]
fn a_struct_that_a_program_declares_can_name_aliases_and_constants() {
    #[gexec::element]
    struct Row {
        cells: [u32; 5],
        weight: f32,
    }
    let helpers = "alias Real = f32; const CELLS = 5; const N = CELLS;
        struct Row { cells: array<u32, N>, weight: Real }
        fn loop_iteration_in_turn() -> u32 { return loop_iteration() % 2u; }";
    let body = "data[i].weight += 0.5; data[i].cells[1] += loop_iteration_in_turn();";
    on_both_paths(|region| {
        let builder = GProgram::<(), GBuffer<Row>>::builder("age").over(|_, data| *data);
        let age = builder.helpers(helpers).each(body)?;
        for (len, count) in [(LARGE, 2), (10, 40)] {
            let rows = region.buffer::<Row>(len)?;
            let (plan, _) = run(region, age.clone().then(&age).repeat(move |_| count), rows)?;
            assert!(plan.stats().merged > 0);
            let is_aged = |row: &Row| (row.weight, row.cells[1]) == (count as f32, count);
            assert!(read(region, rows)?.iter().all(is_aged));
        }
        Ok(())
    });
}

#[test]
fn a_program_can_take_a_pointer_to_a_length() {
    on_both_paths(|region| {
        let (data, found) = (region.buffer::<u32>(5)?, gexec_tests::counted(region, &[1; 3], 1)?);
        let body = "let count = &(_1); _0[i] += *count;";
        let add = GProgram::<(), (Words, gexec::GLength)>::each("add", |l| l.0, body)?;
        run(region, add.clone().then(add), (data, found.cast::<u32>().length()))?;
        assert_eq!(read(region, data)?, [6; 5]);
        Ok(())
    });
}

#[test]
fn describing_a_fused_pipeline_again_makes_no_pipeline() -> gexec::Result<()> {
    let gpu = gexec_tests::new_baseline();
    let pipelines = || {
        chain(&["x + 0.125", "x * 0.375"]).then(reduce::max()).apply(&gpu, &floats(LARGE))?;
        Ok::<_, gexec::Error>(gpu.pipeline_count())
    };
    assert_eq!([pipelines()?, pipelines()?], [2, 2]);
    Ok(())
}
